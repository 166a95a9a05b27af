// Images stored as a plain array of numbers, as in idx, .npy, NIfTI and DICOM files.
#pragma once

#include "support/decoding/raster.hpp"

#include <bit>
#include <limits>

namespace engram {

struct Element {
  char kind = 'u';  // unsigned, 'i' signed or 'f' floating, as NumPy has them
  int bytes = 1;
  bool big_endian = std::endian::native == std::endian::big;
};

struct Axis {
  Index size = 1;
  Index stride = 0;  // in bytes; may be negative
};

// The finite values met so far.
struct Extent {
  double least = std::numeric_limits<double>::infinity();
  double most = -std::numeric_limits<double>::infinity();
  bool whole = true;
};

// How values become an image: as they are in u8 or u16, or as f32 with a `range`.
struct Scale {
  Type type = Type::f32;
  double black = 0;
  double white = 1;
};

struct Volume {
  const std::uint8_t* first = nullptr;
  Element element{};
  Axis images{}, rows{}, columns{}, channels{};
  double slope = 1;  // value = slope * stored + intercept
  double intercept = 0;
  int orientation = 1;

  // Sets the strides of an array without gaps, given its axes from the fastest, and returns its length in bytes.
  // Refuses elements and sizes that cannot be read.
  Index pack(const std::vector<Axis*>& fastest_first);

  bool stores_unsigned(int bytes) const {
    return element.kind == 'u' && element.bytes == bytes && slope == 1 && intercept == 0;
  }
  double value(Index image) const;  // the first of that image
  void widen(Extent& extent) const;
  // The scale that the values would have in an image file, where they show one: 0 to 1, 8 bits or 16 bits.
  // Otherwise from zero, or the least value if that is negative, to the greatest.
  Scale scale_for(const Extent& extent) const;
  Scale natural_scale() const;

  void put(Index image, const Scale& scale, const Sample& sample) const;
};

// One image with its channels side by side, as decoders give it.
Volume interleaved(const void* pixels, const Element& element, const Raster& raster);

}  // namespace engram
