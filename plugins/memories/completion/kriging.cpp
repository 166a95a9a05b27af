#include "kriging.hpp"

#include "support/shapes.hpp"

#include "membrane.hpp"
#include "pixels.hpp"

#include <numbers>
#include <numeric>

namespace engram::completion {
namespace {

// Lengths are shares of the image's side. Distances are scaled so that the examples' variance is 1.
constexpr Index most_views = 13;
constexpr double largest_shift = 0.05;
constexpr double largest_zoom = 0.06;
constexpr int probe_count = 1536;
constexpr double probe_reach = 0.08;
constexpr double edge_span = 0.03;
constexpr double seam_reach = 0.2;
constexpr double decay = 0.3;
constexpr double ridge = 0.3;

std::vector<int> warped_axis(int length, double scale, double shift) {
  std::vector<int> from(length);
  const double middle = (length - 1) / 2.0;
  for (int i = 0; i < length; ++i) from[i] = std::clamp(cvRound(middle + (i - middle) * scale + shift), 0, length - 1);
  return from;
}

// The sum of the columns' variances, with white as 1.
double total_variance(const MatrixOf<std::uint8_t>& values, const RowOf<float>& squared_norms) {
  const RowOf<float> shares = RowOf<float>::Constant(values.rows(), 1.0F / static_cast<float>(values.rows()));
  return squared_norms.cast<double>().mean() - product(shares, values).squaredNorm();
}

RowOf<float> row_norms(const MatrixOf<std::uint8_t>& values) {
  return values.cast<int>().rowwise().squaredNorm().transpose().cast<float>() / (255.0F * 255.0F);
}

}  // namespace

Kriging::Kriging(const Gallery& gallery, const cv::Mat& gap, Index most_examples)
    : gallery_(gallery), rows_(gallery.sample(most_examples)) {
  const cv::Mat with_rim = grown(gap, 1);
  box_ = cv::boundingRect(with_rim);
  gap_ = gap(box_).clone();
  rim_ = with_rim(box_) & ~gap_;
  choose_views(std::min(most_views, most_examples / std::ssize(rows_)));
  choose_probes(gap);

  std::vector<cv::Mat> images;
  for (const Index row : rows_) images.push_back(gallery.image(row));
  examples_ = features_of(images, views_);
  // Both features count equally. The floor keeps the weight finite where all examples agree.
  for (Feature& feature : examples_) {
    feature.weight = 0.5 / std::max(total_variance(feature.values, row_norms(feature.values)), 1e-4 * probe_count);
  }
  example_norms_ = squared_norms(examples_);

  Matrix system = similarities(examples_).cast<double>();
  system.diagonal().setConstant(1 + ridge);
  system_ = FloatCholesky(std::move(system));
  mean_weights_.setOnes(example_norms_.size(), 1);
  system_.solve(mean_weights_);
  mean_weights_ /= mean_weights_.sum();
}

// The image and its mirror image come first. The others spiral outwards by the golden angle.
void Kriging::choose_views(Index count) {
  const cv::Size size = gallery_.size();
  band_ = {size.height, 0};
  for (int view = 0; view < count; ++view) {
    const int turn = view - 2;
    const double share = turn < 0 ? 0 : (turn + 1.0) / static_cast<double>(count - 2);
    const double radius = largest_shift * gallery_.side() * std::sqrt(share);
    const double angle = turn * 2 * std::numbers::pi / (std::numbers::phi * std::numbers::phi);
    const double zoom = turn < 0 ? 1 : 1 + largest_zoom * (turn % 3 - 1);
    views_.push_back({warped_axis(size.width, view % 2 == 0 ? zoom : -zoom, radius * std::cos(angle)),
                      warped_axis(size.height, zoom, radius * std::sin(angle))});
    band_.start = std::min(band_.start, views_.back().ys[box_.y]);
    band_.end = std::max(band_.end, views_.back().ys[box_.br().y - 1] + 1);
  }
}

// Draws known pixels evenly from a density that falls off with the distance from the gap.
void Kriging::choose_probes(const cv::Mat& gap) {
  cv::Mat density;
  cv::distanceTransform(~gap, density, cv::DIST_L1, 3);
  cv::exp(density / (-probe_reach * gallery_.side()), density);
  density.setTo(0, gap);
  std::vector<double> cumulative(density.ptr<float>(), density.ptr<float>() + density.total());
  std::partial_sum(cumulative.begin(), cumulative.end(), cumulative.begin());

  const int span = std::max(1, cvRound(edge_span * gallery_.side()));
  const auto known_neighbour = [&](cv::Point at, cv::Point step) {
    const cv::Point other(std::min(at.x + step.x, gap.cols - 1), std::min(at.y + step.y, gap.rows - 1));
    return gap.at<std::uint8_t>(other) == 0 ? other : at;
  };
  for (int probe = 1; probe <= probe_count; ++probe) {
    const double draw = std::fmod(probe * std::numbers::phi, 1.0) * cumulative.back();
    const auto pixel = static_cast<int>(std::ranges::lower_bound(cumulative, draw) - cumulative.begin());
    const cv::Point at(pixel % gap.cols, pixel / gap.cols);
    probes_.push_back({at, known_neighbour(at, {span, 0}), known_neighbour(at, {0, span})});
  }
}

// One row for each view of each image, a view's rows together. The probes take turns among the channels.
Kriging::Features Kriging::features_of(std::span<const cv::Mat> images, std::span<const Warp> views) const {
  static const auto edge_strength = [] {
    std::array<std::uint8_t, 511> roots{};
    for (std::size_t step = 0; step < roots.size(); ++step) roots[step] = cvRound(11 * std::sqrt(step));
    return roots;
  }();
  Features features;
  for (Feature& feature : features) feature.values.resize(std::ssize(images) * std::ssize(views), probe_count);
  const int width = gallery_.size().width;
  const int channels = gallery_.images.channels();
  parallel_for(std::ssize(views), [&](Index view) {
    std::vector<std::array<int, 3>> offsets;
    for (const auto& [at, beside, below] : probes_) {
      const int channel = static_cast<int>(offsets.size()) % channels;
      const auto offset = [&](cv::Point p) {
        return (views[view].ys[p.y] * width + views[view].xs[p.x]) * channels + channel;
      };
      offsets.push_back({offset(at), offset(beside), offset(below)});
    }
    Index row = view * std::ssize(images);
    for (const cv::Mat& image : images) {
      const std::uint8_t* pixels = image.ptr();
      std::uint8_t* brightness = &features[0].values(row, 0);
      std::uint8_t* edges = &features[1].values(row++, 0);
      for (const auto& [at, beside, below] : offsets) {
        const int value = pixels[at];
        *edges++ = edge_strength[std::abs(pixels[beside] - value) + std::abs(pixels[below] - value)];
        *brightness++ = value;
      }
    }
  });
  return features;
}

RowOf<float> Kriging::squared_norms(const Features& features) const {
  return row_norms(features[0].values) * examples_[0].weight + row_norms(features[1].values) * examples_[1].weight;
}

// One row an example, one column for each of `others`.
MatrixOf<float> Kriging::similarities(const Features& others) const {
  const RowOf<float> other_norms = squared_norms(others);
  MatrixOf<float> overlaps(example_norms_.size(), other_norms.size());
  multiply(examples_[0].values, View(others[0].values).t(), overlaps, examples_[0].weight);
  multiply(examples_[1].values, View(others[1].values).t(), overlaps, examples_[1].weight, 1);
  overlaps =
      (((-2 * overlaps).rowwise() + other_norms).colwise() + example_norms_.transpose()).cwiseMax(0) * (decay * decay);
  // OpenCV's square root and exponential use the widest vectors that the processor has.
  const cv::Mat in_place(static_cast<int>(overlaps.rows()), static_cast<int>(overlaps.cols()), CV_32F, overlaps.data());
  cv::sqrt(in_place, in_place);
  overlaps = -overlaps;
  cv::exp(in_place, in_place);
  return overlaps;
}

// One column a key.
MatrixOf<float> Kriging::weights_for(std::span<const cv::Mat> keys) const {
  MatrixOf<float> weights = similarities(features_of(keys, std::span(views_).first(1)));
  system_.solve(weights);
  const RowOf<float> shortfall = 1 - weights.colwise().sum().array();
  multiply(mean_weights_, shortfall, weights, 1, 1);
  return weights;
}

// `blends` holds, for each view, the band of the weighted sum of the stored images.
cv::Mat Kriging::sum_of_views(const float* blends) const {
  const Index channels = gallery_.images.channels();
  const Index line = gallery_.size().width * channels;
  cv::Mat sum = cv::Mat::zeros(box_.size(), CV_32FC(static_cast<int>(channels)));
  for (const Warp& view : views_) {
    std::vector<int> offsets;
    offsets.reserve(box_.width * channels);
    for (Index i = 0; i < box_.width * channels; ++i)
      offsets.push_back(static_cast<int>(view.xs[box_.x + i / channels] * channels + i % channels));
    for (int y = 0; y < box_.height; ++y) {
      const float* from = blends + (view.ys[box_.y + y] - band_.start) * line;
      auto* to = sum.ptr<float>(y);
      for (const int offset : offsets) *to++ += from[offset];
    }
    blends += band_.size() * line;
  }
  return sum;
}

void Kriging::fill(std::span<cv::Mat> keys) const {
  constexpr Index keys_a_task = 64;
  parallel_for((std::ssize(keys) + keys_a_task - 1) / keys_a_task, [&](Index task) {
    const auto some = keys.subspan(task * keys_a_task, std::min(keys_a_task, std::ssize(keys) - task * keys_a_task));
    blend_into(some, weights_for(some));
  });
}

void Kriging::blend_into(std::span<cv::Mat> keys, const MatrixOf<float>& weights) const {
  const Index line = gallery_.images.cols() / gallery_.size().height;
  const View band = View(gallery_.images).block(0, band_.start * line, gallery_.images.rows(), band_.size() * line);
  const Index views = std::ssize(views_);
  // Warping is linear, so the stored images are blended first, and each view is warped once.
  constexpr Index floats_at_once = Index{1} << 19;
  const Index keys_at_once = std::max<Index>(1, floats_at_once / (views * std::max(band.rows(), band.cols())));
  parallel_for((weights.cols() + keys_at_once - 1) / keys_at_once, [&](Index task) {
    const Index first = task * keys_at_once;
    const Index count = std::min(keys_at_once, weights.cols() - first);
    MatrixOf<float> shares = MatrixOf<float>::Zero(count * views, band.rows());
    for (Index blend = 0; blend < shares.rows(); ++blend) {
      Index example = blend % views * std::ssize(rows_);
      for (const Index row : rows_) shares(blend, row) = 255 * weights(example++, first + blend / views);
    }
    const MatrixOf<float> blends = product<float>(shares, band);
    for (Index key = 0; key < count; ++key) {
      cv::Mat estimate = sum_of_views(&blends(key * views, 0));
      estimate += membrane(floats(keys[first + key](box_)) - estimate, rim_, seam_reach * gallery_.side());
      estimate.convertTo(estimate, CV_8U);
      estimate.copyTo(keys[first + key](box_), gap_);
    }
  });
}

}  // namespace engram::completion
