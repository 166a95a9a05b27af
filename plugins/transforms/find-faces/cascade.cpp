#include "cascade.hpp"

#include <engram/array.hpp>

#include <opencv2/imgproc.hpp>

#include <bit>
#include <cmath>
#include <filesystem>

namespace engram::faces {
namespace {

constexpr int lanes = 16;
using Lanes = std::array<float, lanes>;

// An integral image. With a step of 2 the even columns come before the odd ones, so that neighbouring windows still
// read neighbouring entries. Sums wrap, and their differences are right.
class Integral {
 public:
  Integral() = default;
  Integral(const cv::Mat_<int>& sums, int step)
      : step_(step), entries_(cv::Mat::zeros(sums.rows, (sums.cols / step + lanes + 1) * step, CV_32S)) {
    for (int y = 0; y < sums.rows; ++y) {
      const int* in = sums[y];
      if (step == 1) {
        std::copy_n(in, sums.cols, entries_[y]);
        continue;
      }
      int* even = entries_[y];
      int* odd = even + entries_.cols / 2;
      for (Index x = 0, end = (sums.cols + 1) / 2; x < end; ++x) even[x] = in[2 * x];
      for (Index x = 0, end = sums.cols / 2; x < end; ++x) odd[x] = in[2 * x + 1];
    }
  }

  [[gnu::always_inline]] Index offset(int x, int y) const {
    return Index{y} * entries_.cols + Index{x & (step_ - 1)} * (entries_.cols >> 1) + (x >> (step_ - 1));
  }
  [[gnu::always_inline]] const std::uint32_t* at(int x, int y) const {
    return reinterpret_cast<const std::uint32_t*>(entries_.data) + offset(x, y);
  }

 private:
  int step_ = 1;
  cv::Mat_<int> entries_;
};

// One rectangle of a window, in the window at each offset.
struct RectangleSums {
  const std::uint32_t *top_left, *top_right, *bottom_left, *bottom_right;

  [[gnu::always_inline]] RectangleSums(const Integral& image, const cv::Rect& r)
      : top_left(image.at(r.x, r.y)),
        top_right(image.at(r.x + r.width, r.y)),
        bottom_left(image.at(r.x, r.y + r.height)),
        bottom_right(image.at(r.x + r.width, r.y + r.height)) {}
  [[gnu::always_inline]] int operator[](Index at) const {
    return static_cast<int>(top_left[at] - top_right[at] - bottom_left[at] + bottom_right[at]);
  }
};

// Windows side by side, one a lane.
struct alignas(sizeof(Lanes)) Strip {
  Lanes sum{};       // of the current stage's values
  Lanes contrast{};  // each window's area times its standard deviation
  Index offset = 0;  // of the first window in the integral image
  cv::Point corner;
  unsigned alive = 0;  // one bit a window
};

ENGRAM_SIMD void add_values(const BinaryPattern& pattern, const Integral& image, Strip* const* strips, Index count) {
  // The nine blocks have sixteen corners.
  const cv::Rect& block = pattern.block;
  std::array<const std::uint32_t*, 4> top{};
  for (int column = 0; column < 4; ++column) top[column] = image.at(block.x + column * block.width, block.y);
  const Index down = image.offset(0, block.height);
  const auto [w0, w1, w2, w3, w4, w5, w6, w7] = pattern.set;
  const float inside = pattern.inside;
  const float outside = pattern.outside;
  for (Index s = 0; s < count; ++s) {
    Strip& strip = *strips[s];
#pragma GCC ivdep
#pragma GCC unroll 1
    for (Index i = 0; i < lanes; ++i) {
      const auto above = [&](int column, int line) __attribute__((always_inline)) {
        return top[column + 1][strip.offset + line * down + i] - top[column][strip.offset + line * down + i];
      };
      const auto sum = [&](int column, int row) __attribute__((always_inline)) {
        return static_cast<int>(above(column, row + 1) - above(column, row));
      };
      const int centre = sum(1, 1);
      const std::array around{sum(0, 0), sum(1, 0), sum(2, 0), sum(2, 1), sum(2, 2), sum(1, 2), sum(0, 2), sum(0, 1)};
      const auto bit = [&](int k) { return around[k] >= centre; };
      // The first three bits choose a word of the set, by selection because a table look-up would not vectorise.
      const bool first = bit(0);
      const bool second = bit(1);
      const std::uint32_t even = second ? (first ? w6 : w2) : (first ? w4 : w0);  // NOLINT
      const std::uint32_t odd = second ? (first ? w7 : w3) : (first ? w5 : w1);   // NOLINT
      const int place = (bit(3) ? 16 : 0) | (bit(4) ? 8 : 0) | (bit(5) ? 4 : 0) | (bit(6) ? 2 : 0) | (bit(7) ? 1 : 0);
      strip.sum[i] += (((bit(2) ? odd : even) >> place) & 1) != 0 ? inside : outside;
    }
  }
}

struct HaarTest {
  RectangleSums a, b, c;
  std::array<float, 3> weights;
  float threshold;

  [[gnu::always_inline]] HaarTest(const Integral& image, const HaarTree::Test& test)
      : a(image, test.rectangles[0]),
        b(image, test.rectangles[1]),
        c(image, test.rectangles[2]),
        weights(test.weights),
        threshold(test.threshold) {}
  [[gnu::always_inline]] float excess(Index at, float contrast) const {
    return weights[0] * static_cast<float>(a[at]) + weights[1] * static_cast<float>(b[at]) +
           weights[2] * static_cast<float>(c[at]) - threshold * contrast;
  }
};

ENGRAM_SIMD void add_values(const HaarTree& tree, const Integral& image, Strip* const* strips, Index count) {
  const HaarTest first(image, tree.tests[0]);
  const HaarTest second(image, tree.tests[1]);
  const auto [end, below, above] = tree.leaves;
  const float side = tree.ends_below ? 1 : -1;
  for (Index s = 0; s < count; ++s) {
    Strip& strip = *strips[s];
#pragma GCC ivdep
#pragma GCC unroll 1
    for (Index i = 0; i < lanes; ++i) {
      const float leaf = second.excess(strip.offset + i, strip.contrast[i]) < 0 ? below : above;
      strip.sum[i] += side * first.excess(strip.offset + i, strip.contrast[i]) < 0 ? end : leaf;
    }
  }
}

// Ends a stage. The strips with a window left move to the front, without a branch; returns their number.
ENGRAM_SIMD Index survivors(float threshold, Strip** strips, Index count) {
  Index kept = 0;
  for (Index s = 0; s < count; ++s) {
    Strip& strip = *strips[s];
    unsigned passed = 0;
#pragma GCC unroll 1
    for (int i = 0; i < lanes; ++i) passed |= (strip.sum[i] >= threshold ? 1U : 0U) << i;
    strip.sum = {};
    strip.alive &= passed;
    strips[kept] = &strip;
    kept += strip.alive != 0 ? 1 : 0;
  }
  return kept;
}

// Rules out the windows that are too flat to judge.
ENGRAM_SIMD void measure_contrast(const Integral& image, const Integral& squares, int side, Strip& strip) {
  constexpr float least_deviation = 10;
  const cv::Rect inner(1, 1, side - 2, side - 2);
  const RectangleSums sums(image, inner);
  const RectangleSums sums_of_squares(squares, inner);
  const double area = inner.area();
  unsigned lively = 0;
#pragma GCC unroll 1
  for (int i = 0; i < lanes; ++i) {
    const double sum = sums[strip.offset + i];
    const double spread = area * sums_of_squares[strip.offset + i] - sum * sum;
    strip.contrast[i] = static_cast<float>(std::sqrt(spread > 0 ? spread : 0));
    lively |= (strip.contrast[i] > least_deviation * static_cast<float>(area) ? 1U : 0U) << i;
  }
  strip.alive &= lively;
}

cv::Rect rectangle_of(const cv::FileNode& numbers) { return {numbers[0], numbers[1], numbers[2], numbers[3]}; }

// A node lists its two children, its feature, and then its set or its threshold.
void read(const cv::FileNode& xml, const std::vector<cv::FileNode>& features, BinaryPattern& pattern) {
  const cv::FileNode node = xml["internalNodes"];
  pattern = {
      rectangle_of(features.at(static_cast<int>(node[2]))["rect"]), {}, xml["leafValues"][0], xml["leafValues"][1]};
  for (int word = 0; word < 8; ++word) pattern.set.at(word) = static_cast<int>(node[3 + word]);
}

void read(const cv::FileNode& xml, const std::vector<cv::FileNode>& features, HaarTree& tree) {
  const cv::FileNode nodes = xml["internalNodes"];
  const cv::FileNode leaves = xml["leafValues"];
  tree = {{}, static_cast<int>(nodes[0]) == 0, {leaves[0], leaves[1], leaves[2]}};
  for (int t = 0; t < 2; ++t) {
    HaarTree::Test& test = tree.tests.at(t);
    test.threshold = nodes[4 * t + 3];
    for (int k = 0; const cv::FileNode& part : features.at(static_cast<int>(nodes[4 * t + 2]))["rects"]) {
      test.rectangles.at(k) = rectangle_of(part);
      test.weights.at(k++) = part[4];
    }
  }
}

}  // namespace

template <class Weak>
Cascade<Weak>::Cascade(const std::string& xml_file) {
  if (!std::filesystem::exists(xml_file)) throw Error(xml_file + " is missing. Build or install Engram again");
  const cv::FileStorage file(xml_file, cv::FileStorage::READ);
  const cv::FileNode cascade = file["cascade"];
  side_ = cascade["width"];
  std::vector<cv::FileNode> features;
  for (const cv::FileNode& feature : cascade["features"]) features.push_back(feature);
  for (const cv::FileNode& xml : cascade["stages"]) {
    constexpr float rounding = 1e-5F;
    Stage& stage = stages_.emplace_back(Stage{{}, static_cast<float>(xml["stageThreshold"]) - rounding});
    for (const cv::FileNode& weak : xml["weakClassifiers"]) read(weak, features, stage.classifiers.emplace_back());
  }
}

template <class Weak>
std::vector<cv::Point> Cascade<Weak>::accepted(const cv::Mat& grey, int step) const {
  constexpr bool needs_contrast = std::is_same_v<Weak, HaarTree>;
  cv::Mat sums;
  cv::Mat square_sums;
  if (needs_contrast)
    cv::integral(grey, sums, square_sums, CV_32S, CV_32S);
  else
    cv::integral(grey, sums, CV_32S);
  const Integral image(sums, step);
  const Integral squares = needs_contrast ? Integral(square_sums, step) : Integral();

  // Each classifier is set up once for many strips, few enough that they stay in the cache.
  constexpr std::size_t strips_at_once = 64;
  std::vector<cv::Point> corners;
  std::vector<Strip> strips;
  std::vector<Strip*> left;
  for (int y = 0; y + side_ <= grey.rows;) {
    for (strips.clear(); y + side_ <= grey.rows && strips.size() < strips_at_once; y += step) {
      for (int x = 0; x + side_ <= grey.cols; x += lanes * step) {
        const int fitting = std::min((grey.cols - side_ - x) / step + 1, lanes);
        strips.push_back({.offset = image.offset(x, y), .corner = {x, y}, .alive = (1U << fitting) - 1});
        if (needs_contrast) measure_contrast(image, squares, side_, strips.back());
      }
    }
    left.clear();
    for (Strip& strip : strips) left.push_back(&strip);
    for (auto stage = stages_.begin(); stage != stages_.end() && !left.empty(); ++stage) {
      for (const Weak& classifier : stage->classifiers) add_values(classifier, image, left.data(), std::ssize(left));
      left.resize(survivors(stage->threshold, left.data(), std::ssize(left)));
    }
    for (const Strip* strip : left) {
      for (unsigned bits = strip->alive; bits != 0; bits &= bits - 1)
        corners.push_back(strip->corner + cv::Point(std::countr_zero(bits) * step, 0));
    }
  }
  return corners;
}

template class Cascade<BinaryPattern>;
template class Cascade<HaarTree>;

}  // namespace engram::faces
