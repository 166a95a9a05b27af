#include "cascade.hpp"

#include <engram/array.hpp>

#include <opencv2/imgproc.hpp>

#include <cmath>
#include <filesystem>

namespace engram::faces {
namespace {

constexpr int lanes = 16;
using Lanes = std::array<float, lanes>;

// An integral image as seen from the first window of a row. With a step of 2 the even columns come before the odd
// ones, so that neighbouring windows still read neighbouring entries. Sums wrap, and their differences are right.
template <int Step>
struct Corners {
  const std::uint32_t* origin;
  std::ptrdiff_t stride;

  const std::uint32_t* at(int x, int y) const {
    return origin + y * stride + (x & (Step - 1)) * (stride >> 1) + (x >> (Step - 1));
  }
};

template <int Step>
class Integral {
 public:
  Integral() = default;
  explicit Integral(const cv::Mat_<int>& sums)
      : entries_(cv::Mat::zeros(sums.rows, (sums.cols / Step + lanes + 1) * Step, CV_32S)) {
    for (int y = 0; y < sums.rows; ++y) {
      for (int phase = 0; phase < Step; ++phase) {
        int* out = entries_[y] + std::ptrdiff_t{phase} * (entries_.cols / 2);
        const int* in = sums[y];
        for (int x = phase, end = sums.cols; x < end; x += Step) *out++ = in[x];
      }
    }
  }
  Corners<Step> from(int x, int y) const {
    return {reinterpret_cast<const std::uint32_t*>(&entries_(y, x / Step)), entries_.cols};
  }

 private:
  cv::Mat_<int> entries_;
};

struct RectangleSums {
  std::array<const std::uint32_t*, 4> corners;

  template <int Step>
  RectangleSums(const Corners<Step>& window, const cv::Rect& r)
      : corners{window.at(r.x, r.y), window.at(r.x + r.width, r.y), window.at(r.x, r.y + r.height),
                window.at(r.x + r.width, r.y + r.height)} {}
  int operator[](int lane) const {
    return static_cast<int>(corners[0][lane] - corners[1][lane] - corners[2][lane] + corners[3][lane]);
  }
};

template <int Step>
ENGRAM_SIMD Lanes stage_sums(const std::vector<BinaryPattern>& patterns, Corners<Step> window,
                             const Lanes& /*contrast*/) {
  Lanes sums{};
  for (const auto& [block, set, inside, outside] : patterns) {
    const auto block_at = [&, first = block](int column, int row) {
      return RectangleSums(window, first + cv::Point(column * first.width, row * first.height));
    };
    const RectangleSums centre = block_at(1, 1);
    const std::array around{block_at(0, 0), block_at(1, 0), block_at(2, 0), block_at(2, 1),
                            block_at(2, 2), block_at(1, 2), block_at(0, 2), block_at(0, 1)};
    const auto [w0, w1, w2, w3, w4, w5, w6, w7] = set;
    const std::array values{inside, outside};
#pragma GCC unroll 1
    for (int i = 0; i < lanes; ++i) {
      const auto bit = [&](int k) { return around[k][i] >= centre[i]; };
      // The first three bits choose a word of the set, by selection because a table look-up would not vectorise.
      const bool first = bit(0);
      const bool second = bit(1);
      const std::uint32_t even = second ? (first ? w6 : w2) : (first ? w4 : w0);  // NOLINT
      const std::uint32_t odd = second ? (first ? w7 : w3) : (first ? w5 : w1);   // NOLINT
      const int place = (bit(3) ? 16 : 0) | (bit(4) ? 8 : 0) | (bit(5) ? 4 : 0) | (bit(6) ? 2 : 0) | (bit(7) ? 1 : 0);
      sums[i] += (((bit(2) ? odd : even) >> place) & 1) != 0 ? values[0] : values[1];
    }
  }
  return sums;
}

template <int Step>
ENGRAM_SIMD Lanes stage_sums(const std::vector<HaarTree>& trees, Corners<Step> window, const Lanes& contrast) {
  Lanes sums{};
  for (const HaarTree& tree : trees) {
    std::array<Lanes, 2> excess{};
    for (int t = 0; t < 2; ++t) {
      const HaarTree::Test& test = tree.tests[t];
      const RectangleSums a(window, test.rectangles[0]);
      const RectangleSums b(window, test.rectangles[1]);
      const RectangleSums c(window, test.rectangles[2]);
#pragma GCC unroll 1
      for (int i = 0; i < lanes; ++i) {
        excess[t][i] = test.weights[0] * static_cast<float>(a[i]) + test.weights[1] * static_cast<float>(b[i]) +
                       test.weights[2] * static_cast<float>(c[i]) - test.threshold * contrast[i];
      }
    }
    const auto [end, below, above] = tree.leaves;
    const float side = tree.ends_below ? 1 : -1;
#pragma GCC unroll 1
    for (int i = 0; i < lanes; ++i) {
      const float second = excess[1][i] < 0 ? below : above;
      sums[i] += side * excess[0][i] < 0 ? end : second;
    }
  }
  return sums;
}

// Each window's area times its standard deviation; 0 for one too flat to judge.
template <int Step>
Lanes contrast_of(Corners<Step> window, Corners<Step> squares, int side) {
  constexpr float least_deviation = 10;
  const cv::Rect inner(1, 1, side - 2, side - 2);
  const RectangleSums sum(window, inner);
  const RectangleSums sum_of_squares(squares, inner);
  Lanes contrast{};
  for (int i = 0; i < lanes; ++i) {
    const double spread = static_cast<double>(inner.area()) * sum_of_squares[i] - static_cast<double>(sum[i]) * sum[i];
    contrast[i] = static_cast<float>(std::sqrt(std::max(spread, 0.0)));
    if (contrast[i] <= least_deviation * static_cast<float>(inner.area())) contrast[i] = 0;
  }
  return contrast;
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
  return step == 1 ? scan<1>(grey) : scan<2>(grey);
}

template <class Weak>
template <int Step>
std::vector<cv::Point> Cascade<Weak>::scan(const cv::Mat& grey) const {
  constexpr bool needs_contrast = std::is_same_v<Weak, HaarTree>;
  cv::Mat sums;
  cv::Mat square_sums;
  if (needs_contrast)
    cv::integral(grey, sums, square_sums, CV_32S, CV_32S);
  else
    cv::integral(grey, sums, CV_32S);
  const Integral<Step> integral(sums);
  const auto squares = needs_contrast ? Integral<Step>(square_sums) : Integral<Step>();

  std::vector<cv::Point> corners;
  for (int y = 0; y + side_ <= grey.rows; y += Step) {
    for (int x = 0; x + side_ <= grey.cols; x += lanes * Step) {
      const Corners<Step> window = integral.from(x, y);
      const Lanes contrast = needs_contrast ? contrast_of(window, squares.from(x, y), side_) : Lanes();
      std::array<int, lanes> alive{};
      for (int i = 0; i < lanes; ++i)
        alive[i] = x + i * Step + side_ <= grey.cols && (!needs_contrast || contrast[i] > 0);
      int any = 1;
      for (auto stage = stages_.begin(); stage != stages_.end() && any != 0; ++stage) {
        const Lanes values = stage_sums(stage->classifiers, window, contrast);
        any = 0;
#pragma GCC unroll 1
        for (int i = 0; i < lanes; ++i) any |= alive[i] &= static_cast<int>(values[i] >= stage->threshold);
      }
      for (int i = 0; any != 0 && i < lanes; ++i) {
        if (alive[i] != 0) corners.emplace_back(x + i * Step, y);
      }
    }
  }
  return corners;
}

template class Cascade<BinaryPattern>;
template class Cascade<HaarTree>;

}  // namespace engram::faces
