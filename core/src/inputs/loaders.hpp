// Picks the loader plugin for a file by its content.
#pragma once

#include "host/stage.hpp"
#include "system/files.hpp"

#include <memory>

namespace engram::host {

// A file that a loader has opened. `read` may be called from many threads.
class ImageFile {
 public:
  ImageFile(std::shared_ptr<const Stage> loader, std::string path, Bytes bytes);
  ImageFile(const ImageFile&) = delete;
  ImageFile& operator=(const ImageFile&) = delete;
  ~ImageFile();

  Index count() const { return count_; }
  void read(Index index, Store& sample) const;

 private:
  std::shared_ptr<const Stage> loader_;
  std::string path_;
  Bytes bytes_;
  engram_file file_;
  void* reader_ = nullptr;
  Index count_ = 0;
};

class Loaders {
 public:
  // With a pinned loader, no other is tried.
  explicit Loaders(std::shared_ptr<const Stage> pinned = nullptr) : pinned_(std::move(pinned)) {}

  // Null for a file that is no image and does not claim to be one, unless the user asked for it.
  std::shared_ptr<ImageFile> open(const std::string& path, bool asked_for) const;

 private:
  std::shared_ptr<const Stage> pinned_;
};

// The first image of a file, as `image` and perhaps `mask`. Errors name the file.
Store load_image(const std::string& path);

}  // namespace engram::host
