#include "damage.hpp"

#include "foreign.hpp"
#include "pixels.hpp"
#include "rectangle.hpp"

namespace engram::completion {
namespace {

constexpr int flat_range = 2;  // grey levels

cv::Rect with_margin(cv::Rect box, int margin) {
  return box - cv::Point(margin, margin) + cv::Size(2 * margin, 2 * margin);
}

// Whether stored images often have such a patch there: pure black or white if it is that, or else any flat colour.
bool is_usual_patch(const Gallery& gallery, cv::Rect box, const cv::Mat& patch, const cv::Scalar& color) {
  const cv::Mat paint(1, 1, CV_8UC(gallery.images.channels()), color);
  const bool pure = cv::norm(paint, cv::NORM_INF) <= flat_range || cv::norm(~paint, cv::NORM_INF) <= flat_range;
  const auto rows = gallery.sample(32);
  double alike = 0;
  for (const Index row : rows) {
    const cv::Mat stored = gallery.image(row)(box);
    alike += cv::mean((pure ? difference(stored, color) : local_range(stored)) <= flat_range, patch)[0] / 255;
  }
  return alike > (pure ? 0.03 : 0.2) * static_cast<double>(rows.size());
}

// Regions of one colour that end in a step, as paint does and a shadow or highlight does not.
cv::Mat painted_patches(const Gallery& gallery, const cv::Mat& key) {
  constexpr int step = 12;  // grey levels
  cv::Mat patches = cv::Mat::zeros(key.size(), CV_8U);
  cv::Mat labels;
  cv::Mat_<int> stats;
  cv::Mat centres;
  const int count = cv::connectedComponentsWithStats(local_range(key) <= flat_range, labels, stats, centres);
  for (int label = 1; label < count; ++label) {
    if (stats(label, cv::CC_STAT_AREA) < std::max(9.0, 0.004 * key.size().area())) continue;
    const cv::Rect core_box(stats(label, 0), stats(label, 1), stats(label, 2), stats(label, 3));
    const cv::Rect box = with_margin(core_box, 2) & cv::Rect({}, key.size());
    const cv::Mat core = labels(box) == label;
    const cv::Scalar color = cv::mean(key(box), core);
    const cv::Mat apart = difference(key(box), color);
    const cv::Mat patch = grown(core, 1);
    const cv::Mat with_rim = grown(core, 2);
    const bool ends_in_step = cv::mean(apart > step, with_rim & ~patch)[0] > 0.5 * 255;
    if (ends_in_step && !is_usual_patch(gallery, box, patch, color)) patches(box) |= with_rim;
  }
  return patches;
}

// Pixels that stand out from their neighbours by far more than most pixels do.
cv::Mat outstanding_pixels(const cv::Mat& image) {
  cv::Mat median;
  cv::medianBlur(image, median, 5);
  const cv::Mat apart = difference(image, median);
  return apart > std::max(48.0F, 12 * quantile(apart, 0.25));
}

// Starts from the outstanding pixels, and compares each pixel again with its trusted neighbours alone.
cv::Mat impulses(const cv::Mat& key, double usual_share) {
  cv::Mat wrong = outstanding_pixels(key);
  if (share_of(wrong) < 2 * usual_share + 0.005) return cv::Mat::zeros(key.size(), CV_8U);
  const cv::Mat values = floats(key);
  cv::Mat_<float> neighbours = cv::getGaussianKernel(7, 0.9, CV_32F) * cv::getGaussianKernel(7, 0.9, CV_32F).t();
  neighbours(3, 3) = 0;
  for (const double tolerance : {48, 36, 28}) {
    const cv::Mat trust = floats(repeated(~wrong, key.channels()));
    cv::Mat sums;
    cv::Mat weights;
    cv::filter2D(values.mul(trust), sums, -1, neighbours);
    cv::filter2D(trust, weights, -1, neighbours, {-1, -1}, 1e-9);
    wrong = difference(values, sums / weights) > tolerance;
  }
  return wrong;
}

}  // namespace

void learn_undamaged(const Gallery& gallery, const Store& state) {
  const auto rows = gallery.sample(32);
  std::vector<double> outstanding(rows.size());
  std::vector<int> rectangles(rows.size());
  parallel_for(std::ssize(rows), [&](Index i) {
    outstanding[i] = share_of(outstanding_pixels(gallery.image(rows[i])));
    rectangles[i] = pasted_rectangle(gallery.image(rows[i])).area();
  });
  state.put_value("outstanding_share", std::ranges::max(outstanding));
  state.put_value("has_rectangles", std::ranges::max(rectangles) > 0);
  learn_sketches(gallery, state);
}

cv::Mat find_damage(const Gallery& gallery, const Store& state, const cv::Mat& key) {
  cv::Mat damage = painted_patches(gallery, key);
  constexpr std::size_t enough_to_judge = 20;  // with fewer stored images, much that is normal looks foreign
  if (gallery.distinct.size() >= enough_to_judge) {
    // A rectangle with paint all round it is what is left, not what was lost.
    if (state.get("has_rectangles").number() == 0 && share_of(damage) < 0.5) {
      if (const cv::Rect pasted = pasted_rectangle(key); !pasted.empty())
        damage(with_margin(pasted, 1) & cv::Rect({}, key.size())) = 255;
    }
    damage |= foreign_regions(state, key, damage);
  }
  cv::Mat rest = key.clone();
  rest.setTo(cv::mean(key, ~damage), damage);
  damage |= impulses(rest, state.get("outstanding_share").number());
  if (share_of(damage) > 0.95) damage = 0;  // nothing is left to complete it from
  return damage;
}

}  // namespace engram::completion
