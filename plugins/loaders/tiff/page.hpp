#pragma once

#include "handle.hpp"
#include "support/decoding/volume.hpp"

namespace engram {

// A decoded page, with its channels side by side. Unsigned values of up to 16 bits are on the scale of u8 or u16.
struct Page {
  Raster raster;
  Element element;
  Buffer pixels;

  bool is_picture() const { return element.kind == 'u' && element.bytes <= 2; }
  Volume volume() const { return interleaved(pixels.data(), element, raster); }
};

Page decode_page(const TiffHandle& tiff);

}  // namespace engram
