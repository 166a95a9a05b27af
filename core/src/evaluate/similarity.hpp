// How close a reconstruction is to the true image.
#pragma once

#include <engram/array.hpp>

namespace engram::host {

// In decibels. An exact image counts as `exact_psnr`, so that means stay finite.
constexpr double exact_psnr = 100;

struct Similarity {
  double psnr;
  double gap_psnr;  // NaN without a gap
  double ssim;      // NaN for an image less than 3 pixels high or wide
};

// Compares with white as 1, after clipping `result` and rounding it to the truth's depth, as a saved file would be.
// If either is grey, both are compared in grey. `range` is the black and white of float images; `gap` is u8, non-zero
// in the gap. Both may be absent.
Similarity compare(const Array& truth, const Array& range, const Array& result, const Array& gap);

}  // namespace engram::host
