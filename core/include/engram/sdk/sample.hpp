#pragma once

#include <engram/sdk/store.hpp>

#include <algorithm>

namespace engram {

// (x, y) -> (a x + b y + c, d x + e y + f). Whole coordinates are pixel centres, as in OpenCV.
struct Affine {
  std::array<double, 6> m{1, 0, 0, 0, 1, 0};

  // From a width x height grid to a picture of the same scene with another size.
  static Affine stretch(double width, double height, double to_width, double to_height) {
    const double x = to_width / width;
    const double y = to_height / height;
    return {{x, 0, (x - 1) / 2, 0, y, (y - 1) / 2}};
  }
  std::array<double, 2> operator()(double x, double y) const {
    return {m[0] * x + m[1] * y + m[2], m[3] * x + m[4] * y + m[5]};
  }
  // (f * g)(p) = f(g(p))
  Affine operator*(const Affine& g) const {
    const auto [x, y] = (*this)(g.m[2], g.m[5]);
    return {{m[0] * g.m[0] + m[1] * g.m[3], m[0] * g.m[1] + m[1] * g.m[4], x, m[3] * g.m[0] + m[4] * g.m[3],
             m[3] * g.m[1] + m[4] * g.m[4], y}};
  }
};

// One image on its way through a pipeline. The host provides:
//   image        the source's pixels, height x width x 1 (grey) or 3 (RGB): u8, u16 or f32, all finite
//   range        black and white, f64, where a float image is in other units than 0 to 1
//   key          at first the image; each transform replaces it
//   mask         u8 at the image's size, non-zero where a pixel is missing; often absent
//   response     the image that a list pairs with this one; often absent
//   path, given_label   text, when answering
class Sample : public Store {
 public:
  using Store::Store;

  Array image() const { return get("image"); }
  Array key() const { return get("key"); }
  // `missing`, which a transform puts when it moves the key to a new grid, or else `mask`. Often empty.
  Array missing() const { return find(has("missing") ? "missing" : "mask"); }

  // From the key's grid to the image's pixels.
  Affine to_source() const {
    Affine affine;
    std::ranges::copy(find("to_source").values<double>(), affine.m.begin());
    return affine;
  }
  // Call when the key moves to a new grid, with the map from the new grid to the old.
  void regrid(const Affine& new_to_old) const {
    const Affine whole = to_source() * new_to_old;
    std::ranges::copy(whole.m, put<double>("to_source", {2, 3}).begin());
  }

  // In a transform before the memory: one more sample, which starts as a copy of this one and follows it.
  Sample fork() const {
    engram_store* copy = nullptr;
    detail::check(detail::host->fork(raw(), &copy));
    return Sample(copy);
  }
  // In a transform before the memory: this sample goes no further. Its forks do.
  // Text put in `drop_reason` tells the user why a training image was left out.
  void drop() const { detail::host->drop(raw()); }
};

using Samples = std::span<const Sample>;

// Decodes an image file into `image` (and `mask`) of a store, with whichever loader knows it.
inline void load_image(const std::string& path, const Store& into) {
  detail::check(detail::host->load_image(path.c_str(), into.raw()));
}

}  // namespace engram
