#include "model/safetensors.hpp"

#include "system/files.hpp"
#include "system/text.hpp"
#include "system/threads.hpp"

#include <engram/limits.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <nlohmann/json.hpp>

namespace engram::host {
namespace {

static_assert(std::endian::native == std::endian::little, "safetensors is little-endian");

using nlohmann::json;

constexpr std::size_t length_bytes = sizeof(std::uint64_t);
constexpr std::size_t alignment = 64;
constexpr std::size_t checksum_digits = 16;
constexpr Index verified_at_once = Index{4} << 20;
constexpr std::string_view header_checksum_key = R"("header_checksum":")";
constexpr const char* remedy = "Restore it from a copy, or train it again.";

// Engram's name for each element type, and safetensors' name for how it is stored.
constexpr std::array<std::pair<const char*, const char*>, ENGRAM_TYPE_COUNT> type_names{{{"u8", "U8"},
                                                                                         {"i8", "I8"},
                                                                                         {"u16", "U16"},
                                                                                         {"i32", "I32"},
                                                                                         {"i64", "I64"},
                                                                                         {"f32", "F32"},
                                                                                         {"f64", "F64"},
                                                                                         {"flag", "BOOL"},
                                                                                         {"text", "U8"},
                                                                                         {"label", "I32"},
                                                                                         {"source", "I32"}}};

[[noreturn]] void damaged(std::string_view how) {
  throw Error(fmt::format("the model is damaged: {}. {}", how, remedy));
}

// Of the header's text on both sides of its own checksum.
std::string header_checksum(std::string_view header, std::size_t digits_at) {
  const std::string_view after = header.substr(digits_at + checksum_digits);
  return fmt::format("{:016x}",
                     hash_of(after.data(), std::ssize(after), hash_of(header.data(), static_cast<Index>(digits_at))));
}

std::string_view checked_header(std::string_view file) {
  std::uint64_t length = 0;
  if (file.size() <= length_bytes || file[length_bytes] != '{') throw Error("this is not an Engram model.");
  std::memcpy(&length, file.data(), length_bytes);
  if (length > limits::model_header_bytes) {
    damaged("its header is over the limit of " + size_text(static_cast<double>(limits::model_header_bytes)));
  }
  if (length > file.size() - length_bytes) damaged("it ends early");
  const std::string_view header = file.substr(length_bytes, length);
  const std::size_t key = header.find(header_checksum_key);
  const std::size_t digits_at = key + header_checksum_key.size();
  if (key == std::string_view::npos || digits_at + checksum_digits > header.size()) {
    throw Error("this is not an Engram model, or its header is damaged.");
  }
  if (header.substr(digits_at, checksum_digits) != header_checksum(header, digits_at))
    damaged("its header fails its checksum");
  return header;
}

json shallow_json(std::string_view text) {
  constexpr int deepest = 3;
  return json::parse(text, [](int depth, json::parse_event_t /*event*/, json& parsed) {
    if (depth > deepest) damaged("its header is nested too deeply");
    if (parsed.is_number_float()) damaged("its header holds a number that is no count");
    return true;
  });
}

Array array_in(std::string_view body, const json& entry, const std::string& type_name) {
  const auto* const named =
      std::ranges::find_if(type_names, [&](const auto& names) { return names.first == type_name; });
  if (named == type_names.end() || entry.at("dtype") != named->second) damaged("an array has an unknown type");
  const auto type = static_cast<Type>(named - type_names.begin());
  const Shape shape(entry.at("shape").get<std::vector<Index>>());
  const auto [begin, end] = entry.at("data_offsets").get<std::array<std::uint64_t, 2>>();
  if (end > body.size()) damaged("it ends early");

  Index bytes = element_bytes(type);
  for (const Index size : shape.sizes()) {
    if (size < 0 || size > INT32_MAX || __builtin_mul_overflow(bytes, size, &bytes))
      damaged("an array has an impossible shape");
  }
  if (begin > end || end - begin != static_cast<std::uint64_t>(bytes) ||
      reinterpret_cast<std::uintptr_t>(body.data() + begin) % element_bytes(type) != 0) {
    damaged("an array is out of place");
  }
  return {body.data() + begin, type, shape};
}

}  // namespace

TensorFile read_tensor_file(const std::string& path) {
  TensorFile file;
  about(path, [&] {
    const Bytes bytes = read_file(path, std::numeric_limits<Index>::max());
    const std::string_view header = checked_header(bytes.text);
    const std::string_view body = bytes.text.substr(length_bytes + header.size());
    Index covered = 0;
    try {
      const json entries = shallow_json(header);
      entries.at("__metadata__").get_to(file.metadata);
      const json notes = shallow_json(file.metadata["arrays"]);
      for (const auto& [name, entry] : entries.items()) {
        if (name == "__metadata__") continue;
        auto checksum = std::make_shared<Checksum>();
        checksum->expected = notes.at(name).at("checksum");
        checksum->complaint =
            fmt::format("{}: the model is damaged: its array {} fails its checksum. {}", path, name, remedy);
        file.tensors.arrays.emplace_back(
            name, Tensor{array_in(body, entry, notes.at(name).at("type")), bytes.owner, checksum});
        covered += file.tensors.arrays.back().second.view.bytes();
      }
    } catch (const json::exception&) {
      damaged("its header cannot be read");
    }
    if (covered != std::ssize(body)) damaged("its arrays do not fill it");
  });
  for (const auto& [name, tensor] : file.tensors.arrays) {
    if (tensor.view.bytes() <= verified_at_once) tensor.checked();
  }
  return file;
}

void write_tensor_file(const std::string& path, TensorFile file) {
  // Safetensors allows no gaps, so wider elements go first to keep every array aligned.
  auto& arrays = file.tensors.arrays;
  std::ranges::sort(arrays, {},
                    [](const auto& array) { return std::pair(-element_bytes(array.second.view.type()), array.first); });
  std::vector<std::uint64_t> checksums(arrays.size());
  parallel_for(std::ssize(arrays), [&](Index i) {
    const Tensor& tensor = arrays[i].second;
    const Array& array = tensor.checked();
    checksums[i] = tensor.checksum ? tensor.checksum->expected : hash_of(array.data(), array.bytes());
  });

  json entries;
  json notes = json::object();
  std::vector<std::string_view> parts(2);
  Index offset = 0;
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    const Array& array = arrays[i].second.view;
    const Shape shape = array.shape();
    const auto& [type, dtype] = type_names.at(static_cast<std::size_t>(array.type()));
    entries[arrays[i].first] = {{"dtype", dtype},
                                {"shape", std::vector(shape.sizes().begin(), shape.sizes().end())},
                                {"data_offsets", {offset, offset + array.bytes()}}};
    notes[arrays[i].first] = {{"type", type}, {"checksum", checksums[i]}};
    parts.emplace_back(static_cast<const char*>(array.data()), array.bytes());
    offset += array.bytes();
  }
  file.metadata["arrays"] = notes.dump();
  file.metadata["header_checksum"] = std::string(checksum_digits, '0');
  entries["__metadata__"] = file.metadata;

  std::string header = entries.dump(-1, ' ', false, json::error_handler_t::replace);
  header.append((alignment - (length_bytes + header.size()) % alignment) % alignment, ' ');
  const std::size_t digits_at = header.find(header_checksum_key) + header_checksum_key.size();
  header.replace(digits_at, checksum_digits, header_checksum(header, digits_at));
  const std::uint64_t length = header.size();
  parts[0] = {reinterpret_cast<const char*>(&length), length_bytes};
  parts[1] = header;
  about(path, [&] {
    if (length > limits::model_header_bytes) throw Error("the model has too many labels for its header.");
    replace_file(path, parts);
  });
}

}  // namespace engram::host
