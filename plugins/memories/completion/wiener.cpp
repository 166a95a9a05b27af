#include "wiener.hpp"

#include "pixels.hpp"

#include <numbers>

namespace engram::completion {
namespace {

constexpr std::array trial_blurs{0.0, 0.7, 1.0, 1.4, 2.0, 2.8, 4.0};  // σ, in pixels
constexpr std::array filter_blurs{0.0, 0.7, 1.2, 2.0, 3.5, 6.0};      // the filter is a weighted sum of these

// The middle of a large image stands for all of it.
cv::Mat middle_of(const cv::Mat& image) {
  const cv::Size size(std::min(image.cols, 192), std::min(image.rows, 192));
  return image({{(image.cols - size.width) / 2, (image.rows - size.height) / 2}, size}).clone();
}

// Immerkær's estimate of the standard deviation of white noise.
double noise_of(const cv::Mat& image) {
  const cv::Matx13f second_difference(1, -2, 1);
  cv::Mat response;
  cv::sepFilter2D(image, response, CV_32F, second_difference, second_difference);
  return std::sqrt(std::numbers::pi / 2) / 6 * cv::norm(response, cv::NORM_L1) /
         static_cast<double>(image.total() * image.channels());
}

// The log of fine detail over coarser detail.
double sharpness_of(const cv::Mat& image) {
  const cv::Mat values = floats(image);
  const cv::Mat soft = gaussian(values, 1);
  return std::log((cv::norm(values, soft) + 1) / (cv::norm(soft, gaussian(soft, 2.5)) + 1));
}

// One column for each of the filter's terms.
cv::Mat filter_terms(const cv::Mat& values) {
  std::vector<cv::Mat> columns;
  columns.reserve(filter_blurs.size());
  for (const double sigma : filter_blurs) {
    columns.push_back(gaussian(values, sigma).reshape(1, static_cast<int>(values.total()) * values.channels()));
  }
  cv::Mat terms;
  cv::hconcat(columns, terms);
  return terms;
}

cv::Mat restoring_weights(const Gallery& gallery, double blur, double noise) {
  cv::RNG random(1);
  cv::Mat moments = cv::Mat::zeros(filter_blurs.size() + 1, filter_blurs.size() + 1, CV_64F);
  for (const Index row : gallery.sample(4)) {
    const cv::Mat clean = floats(middle_of(gallery.image(row)));
    cv::Mat degraded(clean.size(), clean.type());
    random.fill(degraded, cv::RNG::NORMAL, cv::Scalar::all(0), cv::Scalar::all(noise));
    cv::Mat columns = filter_terms(degraded + gaussian(clean, blur));
    cv::hconcat(columns, clean.reshape(1, columns.rows), columns);
    cv::Mat products;
    cv::mulTransposed(columns, products, true, cv::noArray(), 1, CV_64F);
    moments += products;
  }
  const cv::Range terms(0, filter_blurs.size());
  cv::Mat weights;
  cv::solve(moments(terms, terms), moments.rowRange(terms).col(terms.end), weights, cv::DECOMP_SVD);
  return floats(weights);
}

}  // namespace

void learn_quality(const Gallery& gallery, const Store& state) {
  const auto rows = gallery.sample(32);
  const auto noises = state.put<double>("noise", {std::ssize(rows)});
  const auto sharpness = state.put<double>("sharpness", {std::ssize(rows), trial_blurs.size()});
  parallel_for(std::ssize(rows), [&](Index i) {
    const cv::Mat image = middle_of(gallery.image(rows[i]));
    noises[i] = noise_of(image);
    std::ranges::transform(trial_blurs, &sharpness[i * trial_blurs.size()],
                           [&](double sigma) { return sharpness_of(gaussian(image, sigma)); });
  });
}

std::optional<cv::Mat> wiener_filtered(const Gallery& gallery, const Store& state, const cv::Mat& key) {
  const cv::Mat middle = middle_of(key);
  const cv::Mat noises = mat_of(state.get("noise"));
  const cv::Mat sharpness = mat_of(state.get("sharpness"));
  const double key_noise = noise_of(middle);
  const double key_sharpness = sharpness_of(middle);
  double blur = 0;
  double noise = 2;  // the least that is assumed, so that sharpening stays mild
  if (key_noise > 1.5 * quantile(noises, 1) + 1) {
    noise = std::sqrt(std::pow(key_noise, 2) - std::pow(cv::mean(noises)[0], 2));
  } else if (key_sharpness < quantile(sharpness.col(0), 0) - 0.25) {
    for (int trial = 1; trial < sharpness.cols; ++trial) {
      if (key_sharpness < cv::mean(sharpness.colRange(trial - 1, trial + 1))[0]) blur = trial_blurs[trial];
    }
  } else {
    return {};
  }
  const cv::Mat weights = restoring_weights(gallery, blur, noise);
  const cv::Mat values = floats(key);
  cv::Mat filtered = cv::Mat::zeros(values.size(), values.type());
  for (int term = 0; term < weights.rows; ++term)
    filtered += weights.at<float>(term) * gaussian(values, filter_blurs[term]);
  return filtered;
}

}  // namespace engram::completion
