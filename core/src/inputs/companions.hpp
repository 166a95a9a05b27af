// Files that go with an input: its mask or its response.
#pragma once

#include "inputs/item.hpp"
#include "inputs/loaders.hpp"

#include <mutex>

namespace engram::host {

// May be used from many threads.
class Companions {
 public:
  // A file's only image, or of a stack the one at the source's own place. Errors name the file.
  Store load(const std::string& path, const Source& source) const;

 private:
  std::shared_ptr<ImageFile> open(const std::string& path) const;

  // The last stack stays open, since its other images are wanted next.
  mutable std::mutex mutex_;
  mutable std::string stack_path_;
  mutable std::shared_ptr<ImageFile> stack_;
};

}  // namespace engram::host
