#include "inputs/companions.hpp"

#include <fmt/format.h>

namespace engram::host {

std::shared_ptr<ImageFile> Companions::open(const std::string& path) const {
  if (const std::scoped_lock lock(mutex_); stack_ && path == stack_path_) return stack_;
  auto file = Loaders().open(path, true);
  if (file->count() > 1) {
    const std::scoped_lock lock(mutex_);
    stack_path_ = path;
    stack_ = file;
  }
  return file;
}

Store Companions::load(const std::string& path, const Source& source) const {
  return about(path, [&] {
    const auto file = open(path);
    if (file->count() != 1 && file->count() != source.images_in_file) {
      throw Error(fmt::format("it holds {} images and the input holds {}. Give one for all, or one for each.",
                              file->count(), source.images_in_file));
    }
    Store sample;
    file->read(file->count() == 1 ? 0 : source.index.value_or(0), sample);
    return sample;
  });
}

}  // namespace engram::host
