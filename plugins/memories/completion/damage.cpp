#include "damage.hpp"

#include "pixels.hpp"

#include <numeric>

namespace engram::completion {
namespace {

constexpr int flat_range = 2;  // grey levels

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
  return alike > 0.2 * static_cast<double>(rows.size());
}

// Regions of one colour that end in a step, as paint does and a shadow or highlight does not.
cv::Mat painted_patches(const Gallery& gallery, const cv::Mat& key) {
  struct Edge {
    int width, ripple, step;  // how far from the flat core it lies, and the grey levels inside and across it
  };
  constexpr std::array<Edge, 2> sharp_and_compressed{{{1, flat_range, 12}, {8, 16, 40}}};
  cv::Mat patches = cv::Mat::zeros(key.size(), CV_8U);
  cv::Mat labels;
  cv::Mat_<int> stats;
  cv::Mat centres;
  const int count = cv::connectedComponentsWithStats(local_range(key) <= flat_range, labels, stats, centres);
  for (int label = 1; label < count; ++label) {
    if (stats(label, cv::CC_STAT_AREA) < std::max(9.0, 0.002 * key.size().area())) continue;
    const cv::Rect core_box(stats(label, 0), stats(label, 1), stats(label, 2), stats(label, 3));
    const cv::Rect box = (core_box - cv::Point(10, 10) + cv::Size(20, 20)) & cv::Rect({}, key.size());
    const cv::Mat core = labels(box) == label;
    const cv::Scalar color = cv::mean(key(box), core);
    const cv::Mat apart = difference(key(box), color);
    for (const auto [width, ripple, step] : sharp_and_compressed) {
      const cv::Mat patch = grown(core, width) & (apart <= ripple);
      const cv::Mat with_rim = grown(patch, 1);
      if (cv::mean(apart > step, with_rim & ~patch)[0] < 0.5 * 255) continue;
      if (!is_usual_patch(gallery, box, patch, color)) patches(box) |= with_rim;
      break;
    }
  }
  return patches;
}

// Pixels that stand out from their neighbours by far more than most pixels do.
cv::Mat outstanding_pixels(const cv::Mat& image) {
  cv::Mat median;
  cv::medianBlur(image, median, 5);
  const cv::Mat apart = difference(image, median);
  return apart > std::max(48.0, 12 * quantile(apart, 0.25));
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

cv::Size sketch_size(cv::Size size) {
  const double cell = std::max(2.0, std::sqrt(size.area()) / 25);
  return {cvCeil(size.width / cell), cvCeil(size.height / cell)};
}

// An image's channels and its roughness on a coarse grid, as one row.
cv::Mat sketch_of(const cv::Mat& image) {
  const cv::Size size = sketch_size(image.size());
  cv::Mat roughness;
  cv::sqrt(floats(resized(local_range(image), size, cv::INTER_AREA), 255), roughness);
  roughness.convertTo(roughness, CV_8U);
  cv::Mat sketch;
  cv::merge(std::vector{resized(image, size, cv::INTER_AREA), roughness}, sketch);
  return sketch.reshape(1, 1);
}

// The weighted ridge fit of a row by the stored rows that are nearest to it.
cv::Mat local_fit(const cv::Mat& stored, const cv::Mat& row, const cv::Mat& weights) {
  cv::Mat_<double> distances(1, stored.rows);
  for (int i = 0; i < stored.rows; ++i) distances(i) = cv::norm(stored.row(i), row, cv::NORM_L1, weights);
  cv::Mat_<int> order;
  cv::sortIdx(distances, order, cv::SORT_EVERY_ROW);
  cv::Mat nearest;
  for (int i = 0; i < std::min(16, stored.rows); ++i) nearest.push_back(stored.row(order(i)));
  cv::Mat mean;
  cv::reduce(nearest, mean, 0, cv::REDUCE_AVG);
  nearest -= cv::repeat(mean, nearest.rows, 1);
  const cv::Mat weighted = nearest.mul(cv::repeat(floats(weights, 1.0 / 255), nearest.rows, 1));
  cv::Mat gram = weighted * nearest.t();
  gram += cv::Mat::eye(gram.size(), CV_32F) * (0.3 * cv::trace(gram)[0] / gram.rows + 1);
  cv::Mat coefficients;
  cv::solve(gram, weighted * (row - mean).t(), coefficients, cv::DECOMP_CHOLESKY);
  return mean + coefficients.t() * nearest;
}

// Robust recall of the key's sketch: fit, distrust the cells that fit badly, and fit again. A distrusted region is
// damage only if part of it is much further off still.
cv::Mat foreign_regions(const cv::Mat& sketches, const cv::Mat& spread, const cv::Mat& key,
                        const cv::Mat& known_damage) {
  const cv::Size size = sketch_size(key.size());
  const int planes = key.channels() + 1;
  const cv::Mat sketch = floats(sketch_of(key));
  const cv::Mat stored = floats(sketches);
  const cv::Mat hidden = resized(known_damage, size, cv::INTER_AREA) > 0;
  cv::Mat distrusted = hidden;
  cv::Mat misfit;
  for (int round = 0; round < 4; ++round) {
    const cv::Mat residual = (sketch - local_fit(stored, sketch, repeated(~distrusted, planes).reshape(1, 1))) / spread;
    cv::reduce(cv::Mat(residual.mul(residual)).reshape(1, size.area()), misfit, 1, cv::REDUCE_AVG);
    cv::sqrt(misfit.reshape(1, size.height), misfit);
    misfit.setTo(cv::mean(misfit, ~distrusted), hidden);
    misfit = gaussian(misfit, 1.2);
    misfit /= std::max(0.6, quantile(misfit, 0.3));
    distrusted = (misfit > 2.3) | hidden;
  }
  cv::Mat labels;
  cv::Mat foreign = cv::Mat::zeros(size, CV_8U);
  for (int label = cv::connectedComponents(misfit > 2.3, labels) - 1; label > 0; --label) {
    const cv::Mat region = labels == label;
    if (cv::norm(misfit, cv::NORM_INF, region) > 7) foreign |= region;
  }
  return resized(foreign, key.size(), cv::INTER_LINEAR) > 127;
}

}  // namespace

void learn_undamaged(const Gallery& gallery, const Store& state) {
  const auto rows = gallery.sample(256);
  const int count = static_cast<int>(rows.size());
  const int planes = gallery.images.channels() + 1;
  const cv::Mat sketches = put_mat(state, "sketches", Type::u8, count, sketch_size(gallery.size()).area() * planes, 1);
  std::vector<double> shares(std::min(count, 32));
  parallel_for(count, [&](Index i) {
    sketch_of(gallery.image(rows[i])).copyTo(sketches.row(static_cast<int>(i)));
    if (i < std::ssize(shares)) shares[i] = share_of(outstanding_pixels(gallery.image(rows[i])));
  });
  state.put_value("outstanding_share", std::ranges::max(shares));

  // The expected misfit of each entry: part of its own variance and a little of the average, never near zero.
  cv::Mat mean;
  cv::reduce(sketches, mean, 0, cv::REDUCE_AVG, CV_32F);
  const cv::Mat deviations = floats(sketches) - cv::repeat(mean, count, 1);
  cv::Mat variance;
  cv::reduce(deviations.mul(deviations), variance, 0, cv::REDUCE_AVG);
  cv::sqrt(0.4 * variance + 0.05 * cv::mean(variance)[0] + 16,
           put_mat(state, "spread", Type::f32, 1, variance.cols, 1));
}

cv::Mat find_damage(const Gallery& gallery, const Store& state, const cv::Mat& key) {
  constexpr std::size_t enough_to_judge = 20;  // with fewer stored images, much that is normal looks foreign
  cv::Mat damage = painted_patches(gallery, key);
  if (gallery.distinct.size() >= enough_to_judge) {
    damage |= foreign_regions(mat_of(state.get("sketches")), mat_of(state.get("spread")), key, damage);
  }
  cv::Mat rest = key.clone();
  rest.setTo(cv::mean(key, ~damage), damage);
  damage |= impulses(rest, state.get("outstanding_share").number());
  if (share_of(damage) > 0.9) damage = 0;  // not an image of the stored kind, and nothing to complete it from
  return damage;
}

}  // namespace engram::completion
