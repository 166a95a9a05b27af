#include "rectangle.hpp"

#include "pixels.hpp"

namespace engram::completion {
namespace {

constexpr double least_cut_share = 0.45;  // of each side
constexpr int shortest_side = 10;
constexpr std::size_t most_lines = 8;

// The horizontal cuts of an image. Line y runs between rows y - 1 and y.
class Cuts {
 public:
  explicit Cuts(const cv::Mat& image) : height_(image.rows) {
    const cv::Mat steps = difference(image.rowRange(1, height_), image.rowRange(0, height_ - 1));
    const auto shifted = [&](int by) { return steps.rowRange(by, steps.rows - 2 + by); };
    cv::Mat cut = cv::Mat::zeros(image.size(), CV_8U);
    cut.rowRange(2, height_ - 1).setTo(1, shifted(1) > 2 * cv::max(shifted(0), shifted(2)) + 4);
    cv::integral(cut, totals_);
  }

  bool on_border(int line) const { return line == 0 || line == height_; }
  int count(int line, cv::Range xs) const {
    return totals_(line + 1, xs.end) - totals_(line + 1, xs.start) - totals_(line, xs.end) + totals_(line, xs.start);
  }

  // Between any two of the borders and the lines with the longest stretches of cuts.
  std::vector<cv::Range> likely_spans() const {
    std::vector<std::pair<double, int>> ranked;
    for (int line = 1; line < height_; ++line) {
      double best = 0;
      double run = 0;
      for (int x = 0; x + 1 < totals_.cols; ++x) {
        run = std::max(0.0, run + count(line, {x, x + 1}) - least_cut_share / 2);
        best = std::max(best, run);
      }
      ranked.emplace_back(-best, line);
    }
    std::ranges::sort(ranked);
    std::vector<int> lines{0, height_};
    for (std::size_t i = 0; i < std::min(most_lines, ranked.size()); ++i) lines.push_back(ranked[i].second);
    std::vector<cv::Range> spans;
    for (const int start : lines) {
      for (const int end : lines) {
        if (end - start >= std::max(shortest_side, height_ / 10)) spans.emplace_back(start, end);
      }
    }
    return spans;
  }

 private:
  int height_;
  cv::Mat_<int> totals_;
};

struct Evidence {
  int sides = 0;
  int cuts = 0;
  bool refuted = false;

  void add_sides(const Cuts& lines, cv::Range between, cv::Range along) {
    for (const int line : {between.start, between.end}) {
      if (lines.on_border(line)) continue;
      ++sides;
      cuts += lines.count(line, along);
      refuted |= lines.count(line, along) < least_cut_share * along.size();
    }
  }
};

}  // namespace

cv::Rect pasted_rectangle(const cv::Mat& image) {
  const Cuts horizontal(image);
  const Cuts vertical(image.t());
  const std::vector<cv::Range> column_spans = vertical.likely_spans();
  cv::Rect best;
  int most_cuts = 3 * shortest_side;
  for (const cv::Range ys : horizontal.likely_spans()) {
    for (const cv::Range xs : column_spans) {
      Evidence evidence;
      evidence.add_sides(horizontal, ys, xs);
      evidence.add_sides(vertical, xs, ys);
      const cv::Rect box(xs.start, ys.start, xs.size(), ys.size());
      if (evidence.refuted || evidence.sides < 2 || evidence.cuts <= most_cuts ||
          box.area() > 0.6 * image.size().area())
        continue;
      best = box;
      most_cuts = evidence.cuts;
    }
  }
  return best;
}

}  // namespace engram::completion
