#include "slicing.hpp"

#include <algorithm>

namespace engram {
namespace {

enum Towards : std::uint8_t { right = 1, left, front, back, head, feet };

Direction direction_of(const Anatomy& anatomy, int towards) {
  int axis = 0;
  while (axis < 2 && (anatomy.at(axis) - 1) / 2 != (towards - 1) / 2) ++axis;
  return {axis, anatomy.at(axis) != towards};
}

}  // namespace

Slicing slicing_of(const Anatomy& anatomy, const std::array<Index, 3>& sizes, const std::array<double, 3>& spacings) {
  const auto slicing = [&](int across, int down, int through) {
    return Slicing{direction_of(anatomy, across), direction_of(anatomy, down), direction_of(anatomy, through)};
  };
  const auto acquired_so = [&](const Slicing& plane) {
    if (sizes.at(plane.across.axis) == 1 || sizes.at(plane.down.axis) == 1) return false;
    constexpr double thick = 1.5;
    const double pixel = std::max(spacings.at(plane.across.axis), spacings.at(plane.down.axis));
    return sizes.at(plane.through.axis) == 1 || spacings.at(plane.through.axis) > thick * pixel;
  };
  const Slicing coronal = slicing(left, feet, front);
  const Slicing sagittal = slicing(back, feet, right);
  if (acquired_so(coronal)) return coronal;
  return acquired_so(sagittal) ? sagittal : slicing(left, back, head);
}

}  // namespace engram
