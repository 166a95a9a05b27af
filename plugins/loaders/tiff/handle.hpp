#pragma once

#include "support/decoding/bytes.hpp"

#include <tiffio.h>

namespace engram {

// libtiff's view of a file in memory, for one thread.
class TiffHandle {
 public:
  // Starts at the page whose directory is at that offset, or at the first.
  explicit TiffHandle(ByteSpan file, toff_t directory = 0);
  TiffHandle(const TiffHandle&) = delete;
  TiffHandle& operator=(const TiffHandle&) = delete;
  ~TiffHandle() { TIFFClose(tiff_); }

  TIFF* get() const { return tiff_; }
  template <class T>
  T field(ttag_t tag, T otherwise = 0) const {
    TIFFGetFieldDefaulted(tiff_, tag, &otherwise);
    return otherwise;
  }

  // Gives libtiff's reason, unless a call succeeded.
  static void check(bool succeeded);
  // Also refuses where pixels or their palette were made up, which libtiff only warns of.
  static void check_pixels(bool succeeded);

 private:
  ByteSpan file_;
  toff_t position_ = 0;
  TIFF* tiff_ = nullptr;
};

}  // namespace engram
