// Which way to cut a volume, and which way up to show the slices.
#pragma once

#include <engram/array.hpp>

namespace engram {

// A stored axis, and whether to run along it backwards.
struct Direction {
  int axis;
  bool reversed;
};

struct Slicing {
  Direction across{0, false}, down{1, false}, through{2, false};
};

// For each stored axis, the way it runs, as in NIfTI: 1 to 6 are towards the patient's right, left, front, back, head
// and feet.
using Anatomy = std::array<int, 3>;

// Slices are axial, unless the scan was taken as thick slices in another plane. They are shown as radiologists and
// DICOM files show them: the patient's right on the left, and the front (if not axial, the head) at the top.
Slicing slicing_of(const Anatomy& anatomy, const std::array<Index, 3>& sizes, const std::array<double, 3>& spacings);

}  // namespace engram
