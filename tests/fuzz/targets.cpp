// libFuzzer's entry points. ENGRAM_FUZZ names the parser: list, pipeline, model, or a loader.
// Any input may be refused with an engram::Error; anything else that stops the program is a fault.
#include "host/catalogue.hpp"
#include "inputs/list_file.hpp"
#include "inputs/loaders.hpp"
#include "pipeline/stages.hpp"

#include <engram/model.hpp>

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

namespace engram::host {
namespace {

void read_pipeline(std::string_view text) {
  const Pipeline pipeline = Pipeline::parse(text, "fuzz");
  const Stages stages(pipeline);
  const std::string resolved = stages.resolved().toml();
  try {
    if (Stages(Pipeline::parse(resolved, "resolved")).resolved().toml() != resolved) std::abort();
  } catch (const Error&) {
    std::abort();
  }
}

// Without a fresh checksum no change to the header would get as far as its parser.
void seal_header(std::string& model) {
  constexpr std::string_view key = R"("header_checksum":")";
  const std::size_t digits = model.find(key) + key.size();
  std::uint64_t length = 0;
  model.copy(reinterpret_cast<char*>(&length), sizeof length);
  if (digits < 8 + key.size() || length > model.size() - 8 || digits + 16 > 8 + length) return;
  const std::uint64_t before = hash_of(model.data() + 8, static_cast<Index>(digits - 8));
  model.replace(
      digits, 16,
      fmt::format("{:016x}", hash_of(model.data() + digits + 16, static_cast<Index>(length - digits - 8), before)));
}

void read_model_file(std::string_view bytes) {
  static const int file = memfd_create("model", 0);
  std::string sealed(bytes);
  seal_header(sealed);
  if (ftruncate(file, 0) != 0 || pwrite(file, sealed.data(), sealed.size(), 0) < 0) std::abort();
  const Model model = Model::load("/proc/self/fd/" + std::to_string(file));
  model.info();
  constexpr std::array<std::uint8_t, 4> pixels{1, 2, 3, 4};
  for (const Record& record : model.run({.images = {{Array(pixels.data(), Type::u8, {2, 2, 1})}}})) record.json();
}

void read_images(const std::shared_ptr<const Stage>& loader, std::string_view bytes) {
  const engram_file file{sizeof file, "", reinterpret_cast<const std::uint8_t*>(bytes.data()), std::ssize(bytes)};
  std::int32_t recognised = 0;
  loader->check(loader->plugin().recognises(loader->self(), &file, &recognised));
  if (recognised == 0) return;
  const ImageFile images(loader, "", {bytes, nullptr});
  if (images.count() == 0) return;
  Store first;
  images.read(0, first);
  Store last;
  images.read(images.count() - 1, last);
}

std::function<void(std::string_view)> target_named(const std::string& name) {
  if (name == "list") return [](std::string_view text) { parse_list(text, "tests/"); };
  if (name == "pipeline") return read_pipeline;
  if (name == "model") return read_model_file;
  return std::bind_front(read_images, std::make_shared<const Stage>(StageSpec{name, {}}));
}

std::function<void(std::string_view)> target;

}  // namespace
}  // namespace engram::host

// NOLINTBEGIN(readability-identifier-naming)
extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*arguments*/) {
  const char* name = std::getenv("ENGRAM_FUZZ");
  engram::host::target = engram::host::target_named(name != nullptr ? name : "");
  // libFuzzer follows only the libraries that are open when it starts.
  for (const char* plugin : {"digitize", "olam"}) engram::host::open_plugin(plugin);
  engram::on_note([](const std::string&) {});
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t length) {
  try {
    engram::host::target({bytes, length});
  } catch (const engram::Error&) {  // NOLINT(bugprone-empty-catch): a refusal is a sound result
  }
  return 0;
}
// NOLINTEND(readability-identifier-naming)
