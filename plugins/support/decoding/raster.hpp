// From a decoder's pixels to a sample's upright `image` and its `mask`.
#pragma once

#include "support/decoding/buffer.hpp"

#include <engram/loader.hpp>

namespace engram {

struct Raster {
  Index height = 0;
  Index width = 0;
  Index channels = 1;   // grey, grey and alpha, RGB, or RGB and alpha
  int orientation = 1;  // as in EXIF; other values than 2 to 8 mean upright
  bool premultiplied = false;

  Index row_length() const { return width * channels; }
  Index size() const { return height * row_length(); }
};

inline void check_image_count(Index count) {
  if (count <= 0) throw Error("the file holds no images.");
  if (count > limits::images_in_a_file) {
    throw Error("the file holds more images than the limit of " + std::to_string(limits::images_in_a_file) +
                ". Split it.");
  }
}

// Turns the pixels upright and blends them on white. Those more than half transparent are marked in `mask`.
template <class T>
void put_pixels(const Sample& sample, const Raster& raster, const T* pixels);

// The same, with decode(T*) writing the pixels: straight into the sample, if they need no change.
template <class T, class Decode>
void put_decoded(const Sample& sample, const Raster& raster, const Decode& decode) {
  check_image_size(raster.height, raster.width);
  if (raster.orientation == 1 && raster.channels % 2 == 1) {
    decode(put_image<T>(sample, raster.height, raster.width, raster.channels).data());
  } else {
    const Buffer pixels(raster.size() * Index{sizeof(T)});
    decode(pixels.as<T>());
    put_pixels(sample, raster, pixels.as<T>());
  }
}

// A value from 0 to `most`, on the scale of T.
template <class T>
T full_scale(std::uint32_t value, std::uint32_t most) {
  return static_cast<T>((value * static_cast<std::uint32_t>(white_of(type_of<T>())) + most / 2) / most);
}

}  // namespace engram
