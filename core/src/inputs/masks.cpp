#include "inputs/masks.hpp"

#include "inputs/listing.hpp"
#include "inputs/loaders.hpp"
#include "system/unicode.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace engram::host {
namespace {

// Returns how many pixels are then missing.
ENGRAM_SIMD Index mark_missing(std::span<const std::uint8_t> added, std::uint8_t* __restrict mask) {
  std::uint32_t count = 0;
  for (std::size_t i = 0; i < added.size(); ++i) {
    mask[i] = (mask[i] | added[i]) != 0 ? UINT8_MAX : 0;
    count += mask[i] & 1U;
  }
  return count;
}

bool hides_everything(const Array& mask) { return std::ranges::count(mask.values<std::uint8_t>(), 0) == 0; }

std::string without_extension(const fs::path& name) { return folded((name.parent_path() / bare_name(name)).string()); }

Tensor mask_of(const Store& file) {
  const Array image = file.find("image");
  Tensor mask = Tensor::zeros(Type::u8, {image.height(), image.width(), 1});
  with_element(image.type(), [&, channels = image.channels()]<class T>(T) {
    const auto values = image.values<T>();
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (values[i] != 0) mask.writable<std::uint8_t>()[i / channels] = UINT8_MAX;
    }
  });
  return mask;
}

}  // namespace

Tensor load_mask(const std::string& path) { return mask_of(load_image(path)); }

void merge_mask(const Array& mask, Store& sample) {
  const Array image = sample.find("image");
  if (mask.height() != image.height() || mask.width() != image.width() || mask.channels() != 1) {
    throw Error(fmt::format("the mask is {}x{} but the image is {}x{}. Give a one-channel mask of the image's size.",
                            mask.width(), mask.height(), image.width(), image.height()));
  }
  const auto added = mask.values<std::uint8_t>();
  const Array before = sample.find("mask");
  const Tensor merged = before ? Tensor::copy_of(before) : Tensor::zeros(Type::u8, {image.height(), image.width(), 1});
  const Index missing = mark_missing(added, merged.writable<std::uint8_t>());
  if (missing == 0) return;
  if (missing == std::ssize(added)) {
    throw Error("every pixel is masked or transparent, so nothing is known of the image.");
  }
  sample.set("mask", merged);
}

Masks::Masks(const std::string& path) : path_(path) {
  if (path.empty()) return;
  one_file_ = !fs::is_directory(path);
  if (one_file_) {
    if (about(path, [&] { return Loaders().open(path, true)->count(); }) > 1) return;
    shared_ = load_mask(path);
    if (hides_everything(shared_.view))
      throw Error(path + ": the mask hides every pixel. Non-zero means missing, so known pixels must be opaque black.");
    return;
  }
  const Inputs folder{{path}};
  const Listing listing(folder, Split::all);
  for (Index i = 0; i < listing.size(); ++i) {
    const Entry entry = listing[i];
    by_name_.emplace(folded(entry.name), entry.path);
    // Masks that differ only in their extension cannot be told apart by this name.
    const auto [held, fresh] = by_name_.emplace(without_extension(entry.name), entry.path);
    if (!fresh && held->second != entry.path) held->second.clear();
  }
}

void Masks::apply(const Source& source, Store& sample) const {
  if (path_.empty()) return;
  const std::string& file = one_file_ ? path_ : file_for(source);
  const Tensor mask = shared_.view ? shared_ : mask_of(files_.load(file, source));
  about(file, [&] { merge_mask(mask.view, sample); });
}

const std::string& Masks::file_for(const Source& source) const {
  // The mask whose path below its folder is the longest ending of the image's path.
  const std::string path = folded("/" + fs::absolute(source.path).lexically_normal().string());
  for (std::size_t slash = 0; slash != std::string::npos; slash = path.find('/', slash + 1)) {
    const std::string tail = path.substr(slash + 1);
    for (const std::string& name : {tail, without_extension(tail), without_extension(tail) + "_mask"}) {
      const auto found = by_name_.find(name);
      if (found == by_name_.end()) continue;
      if (found->second.empty()) throw Error(fmt::format("{} has several masks named {}. Keep one.", path_, name));
      return found->second;
    }
  }
  throw Error(fmt::format("{} has no mask for this image. Give the mask the image's name.", path_));
}

}  // namespace engram::host
