#include "foreign.hpp"

#include "pixels.hpp"

namespace engram::completion {
namespace {

// Misfits, in units of the key's typical misfit.
constexpr double doubtful = 2.3;
constexpr double gross = 7;

cv::Size sketch_size(cv::Size size) {
  const double cell = std::max(2.0, std::sqrt(size.area()) / 25);
  return {cvCeil(size.width / cell), cvCeil(size.height / cell)};
}

// An image's channels and its roughness on a coarse grid, as one row.
cv::Mat sketch_of(const cv::Mat& image) {
  const cv::Size size = sketch_size(image.size());
  cv::Mat roughness;
  cv::sqrt(floats(resized(local_range(image), size), 255), roughness);
  roughness.convertTo(roughness, CV_8U);
  cv::Mat sketch;
  cv::merge(std::vector{resized(image, size), roughness}, sketch);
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

}  // namespace

void learn_sketches(const Gallery& gallery, const Store& state) {
  const auto rows = gallery.sample(256);
  const int count = static_cast<int>(rows.size());
  const int planes = gallery.images.channels() + 1;
  const cv::Mat sketches = put_mat(state, "sketches", Type::u8, count, sketch_size(gallery.size()).area() * planes, 1);
  parallel_for(count, [&](Index i) { sketch_of(gallery.image(rows[i])).copyTo(sketches.row(static_cast<int>(i))); });

  // The expected misfit of each entry: part of its own variance and a little of the average, never near zero.
  cv::Mat mean;
  cv::reduce(sketches, mean, 0, cv::REDUCE_AVG, CV_32F);
  const cv::Mat deviations = floats(sketches) - cv::repeat(mean, count, 1);
  cv::Mat variance;
  cv::reduce(deviations.mul(deviations), variance, 0, cv::REDUCE_AVG);
  cv::sqrt(0.4 * variance + 0.05 * cv::mean(variance)[0] + 16,
           put_mat(state, "spread", Type::f32, 1, variance.cols, 1));
}

cv::Mat foreign_regions(const Store& state, const cv::Mat& key, const cv::Mat& known_damage) {
  const cv::Size size = sketch_size(key.size());
  const int planes = key.channels() + 1;
  const cv::Mat sketch = floats(sketch_of(key));
  const cv::Mat stored = floats(mat_of(state.get("sketches")));
  const cv::Mat spread = mat_of(state.get("spread"));
  const cv::Mat hidden = resized(known_damage, size) > 0;
  cv::Mat distrusted = hidden;
  cv::Mat misfit;
  for (int round = 0; round < 4; ++round) {
    const cv::Mat residual = (sketch - local_fit(stored, sketch, repeated(~distrusted, planes).reshape(1, 1))) / spread;
    cv::reduce(cv::Mat(residual.mul(residual)).reshape(1, size.area()), misfit, 1, cv::REDUCE_AVG);
    cv::sqrt(misfit.reshape(1, size.height), misfit);
    misfit.setTo(cv::mean(misfit, ~distrusted), hidden);
    misfit = gaussian(misfit, 1.2);
    misfit /= std::max<double>(0.6, quantile(misfit, 0.3));
    distrusted = (misfit > doubtful) | hidden;
  }
  cv::Mat labels;
  cv::Mat foreign = cv::Mat::zeros(size, CV_8U);
  for (int label = cv::connectedComponents(misfit > doubtful, labels) - 1; label > 0; --label) {
    const cv::Mat region = labels == label;
    if (cv::norm(misfit, cv::NORM_INF, region) > gross) foreign |= region;
  }
  return resized(foreign, key.size(), cv::INTER_LINEAR) > 127;
}

}  // namespace engram::completion
