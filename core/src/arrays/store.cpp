#include "arrays/store.hpp"

#include "system/memory.hpp"

#include <xxhash.h>

#include <algorithm>
#include <cstring>

namespace engram::host {

std::uint64_t hash_of(const void* data, Index bytes, std::uint64_t seed) {
  return XXH3_64bits_withSeed(data, bytes, seed);
}

Tensor Tensor::zeros(Type type, const Shape& shape) {
  auto bytes = static_cast<double>(element_bytes(type));
  for (const Index size : shape.sizes()) {
    if (size < 0) throw Error("an array cannot be " + shape.text());
    bytes *= static_cast<double>(size);
  }
  const std::shared_ptr<void> memory = allocate_zeros(bytes);
  return {Array(memory.get(), type, shape), memory};
}

Tensor Tensor::copy_of(const Array& array) {
  Tensor copy = zeros(array.type(), array.shape());
  if (array.size() > 0) std::memcpy(copy.writable(), array.data(), array.bytes());
  return copy;
}

const Array& Tensor::checked() const {
  using enum Checksum::Status;
  if (!checksum) return view;
  if (checksum->status == unchecked) {
    checksum->status = hash_of(view.data(), view.bytes()) == checksum->expected ? whole : damaged;
  }
  if (checksum->status == damaged) throw Error(checksum->complaint);
  return view;
}

}  // namespace engram::host

const engram_store::Tensor* engram_store::tensor(std::string_view name) const {
  const auto found = std::ranges::find_if(arrays, [&](const auto& entry) { return entry.first == name; });
  return found == arrays.end() ? nullptr : &found->second;
}

engram::Array engram_store::find(std::string_view name) const {
  const Tensor* found = tensor(name);
  return found != nullptr ? found->checked() : engram::Array();
}

engram::Array engram_store::edit(std::string_view name) {
  const Tensor* found = tensor(name);
  if (found != nullptr && (found->checksum || found->owner.use_count() != 1)) set_copy(name, found->checked());
  return find(name);
}

void engram_store::set(std::string_view name, Tensor tensor) {
  for (auto& [held_name, held] : arrays) {
    if (held_name != name) continue;
    replaced.push_back(std::move(held.owner));
    held = std::move(tensor);
    return;
  }
  arrays.reserve(3);  // a sample's usual number
  arrays.emplace_back(name, std::move(tensor));
}

void engram_store::set_text(std::string_view name, std::string_view text) {
  set_copy(name, {text.data(), engram::Type::text, {static_cast<engram::Index>(text.size())}});
}

void engram_store::remove(std::string_view name) {
  if (const Tensor* found = tensor(name)) replaced.push_back(found->owner);
  std::erase_if(arrays, [&](const auto& entry) { return entry.first == name; });
}

engram::Index engram_store::bytes() const {
  engram::Index total = 0;
  const void* previous = nullptr;  // the key is often the image itself
  for (const auto& [name, held] : arrays) {
    if (held.view.data() != previous) total += held.view.bytes();
    previous = held.view.data();
  }
  return total;
}
