#include "registration.hpp"
#include "support/mats.hpp"

#include <engram/sdk/opencv.hpp>
#include <engram/transform.hpp>

#include <boost/algorithm/hex.hpp>
#include <opencv2/imgproc.hpp>

#include <numbers>

using align::Fit;
using align::Thumbnail;
using engram::Index;

namespace {

constexpr int side = Thumbnail::side;
constexpr double degree = std::numbers::pi / 180;
constexpr double usual_turn = 20;

cv::Mat warped(const cv::Mat& image, const engram::Affine& to_image, int interpolation) {
  cv::Mat result;
  cv::warpAffine(image, result, cv::Matx23d(to_image.m.data()), image.size(), interpolation | cv::WARP_INVERSE_MAP,
                 cv::BORDER_REPLICATE);
  return result;
}

cv::Mat small_grey(const engram::Array& pixels) {
  using namespace engram::support;
  cv::Mat values;
  in_grey(picture_of(pixels)).convertTo(values, CV_32F, 1 / engram::white_of(pixels.type()));
  return resized(values, {side, side});
}

// 1 where no pixel is missing, else 0.
cv::Mat weights_of(const engram::Sample& sample) {
  cv::Mat weights = cv::Mat::ones(side, side, CV_32F);
  if (const engram::Array missing = sample.find("missing")) weights.setTo(0, small_grey(missing) > 0);
  return weights;
}

Thumbnail thumbnail_of(const engram::Sample& sample) {
  const engram::Array key = sample.key();
  const auto m = sample.to_source().m;
  const double aspect = key.width() * std::hypot(m[0], m[3]) / (key.height() * std::hypot(m[1], m[4]));
  return {small_grey(key), weights_of(sample), aspect};
}

Thumbnail thumbnail_of(const cv::Mat& grey) { return {grey, cv::Mat::ones(side, side, CV_32F), 1}; }

// The mean of the samples, each moved back from its pose. What is always missing gets the mean level.
cv::Mat average(engram::Samples samples, const std::vector<Thumbnail>& pictures, const std::vector<Fit>& fits) {
  cv::Mat sum = cv::Mat::zeros(side, side, CV_32F);
  cv::Mat count = cv::Mat::zeros(side, side, CV_32F);
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const engram::Affine motion = fits[i].pose.on_grid(sum.size(), pictures[i].aspect);
    const cv::Mat weights = weights_of(samples[i]);
    sum += warped(small_grey(samples[i].key()).mul(weights), motion, cv::INTER_LINEAR);
    count += warped(weights, motion, cv::INTER_LINEAR);
  }
  cv::Mat mean = sum / cv::max(count, 1e-6);
  return mean.setTo(cv::mean(mean, count > 0.01), count <= 0.01);
}

// The fit nearest to the median pose.
Index most_central(const std::vector<Fit>& fits) {
  std::vector<double> distances;
  for (const Fit& fit : fits) {
    double total = 0;
    for (const Fit& other : fits) {
      total += std::hypot((fit.pose.turn - other.pose.turn) / 4, fit.pose.x - other.pose.x, fit.pose.y - other.pose.y);
    }
    distances.push_back(total + fit.misfit / 100);
  }
  return std::ranges::min_element(distances) - distances.begin();
}

}  // namespace

struct Align {
  static constexpr engram::About about{.name = "align", .summary = "Turns and shifts a part into the usual pose"};
  std::optional<double> max_turn;
  double max_shift = 0.15;
  // An option rather than state, so that retraining from the resolved pipeline aligns as `add` and `forget` do.
  std::optional<std::string> reference;

  void describe(engram::Schema& schema) {
    schema.option("max_turn", max_turn, "Degrees; auto is 20, or 180 if the training parts lie at any angle")
        .between(0, 180);
    schema.option("max_shift", max_shift, "As a share of the image's size").between(0, 0.25);
    schema.option("reference", reference, "The usual pose, as 64x64 grey bytes in hexadecimal; auto learns it");
    schema.optional_input("missing", "Pixels to leave out");
    schema.pattern("missing", "Also what lay outside the picture");
  }

  void learn(engram::Samples preview, engram::Call /*state*/) {
    if (reference && max_turn) return;
    std::vector<Thumbnail> pictures;
    for (const engram::Sample& sample : preview) pictures.push_back(thumbnail_of(sample));
    const auto fit_all = [&](const Thumbnail& target, double turn) {
      std::vector<Fit> fits(pictures.size());
      engram::parallel_for(std::ssize(fits),
                           [&](Index i) { fits[i] = find_pose(target, pictures[i], turn * degree, max_shift); });
      return fits;
    };

    std::vector<Fit> fits = fit_all(pictures[0], max_turn.value_or(usual_turn));
    if (!max_turn) {
      const std::vector<Fit> free = fit_all(pictures[0], 180);
      std::size_t turned = 0;
      for (std::size_t i = 0; i < fits.size(); ++i) turned += free[i].misfit < 0.7 * fits[i].misfit - 0.02 ? 1 : 0;
      max_turn = 4 * turned >= fits.size() ? 180 : usual_turn;
      if (max_turn == 180) fits = free;
    }
    if (reference) return;

    fits = fit_all(pictures[most_central(fits)], *max_turn);
    fits = fit_all(thumbnail_of(average(preview, pictures, fits)), *max_turn);
    cv::Mat bytes;
    cv::normalize(average(preview, pictures, fits), bytes, 0, 255, cv::NORM_MINMAX, CV_8U);
    reference = boost::algorithm::hex_lower(std::string(bytes.ptr<char>(), bytes.total()));
  }

  void prepare(engram::Call /*state*/) {
    if (!reference) return;
    if (std::ssize(*reference) != Index{2} * side * side ||
        reference->find_first_not_of("0123456789abcdef") != std::string::npos) {
      throw engram::Error("`reference` is not 8192 hexadecimal digits. Set it to auto to learn it anew.");
    }
    std::string bytes = boost::algorithm::unhex(*reference);
    cv::Mat grey;
    cv::Mat(side, side, CV_8U, bytes.data()).convertTo(grey, CV_32F);
    target_ = thumbnail_of(grey);
  }

  void apply(engram::Sample sample, engram::Call /*state*/) const {
    if (!target_ || !max_turn) throw engram::Error("it has learnt no reference");
    const Thumbnail picture = thumbnail_of(sample);
    const cv::Mat key = engram::mat_of(sample.key());
    const engram::Affine motion =
        find_pose(*target_, picture, *max_turn * degree, max_shift).pose.on_grid(key.size(), picture.aspect);
    engram::put_mat(sample, "key", warped(key, motion, cv::INTER_CUBIC));
    sample.regrid(motion);

    // The picture's edge is repeated for a little way; beyond that nothing is known.
    const int margin = 1 + std::max(key.cols, key.rows) / 100;
    const engram::Array given = sample.find("missing");
    cv::Mat padded;
    cv::copyMakeBorder(given ? engram::mat_of(given) : cv::Mat(cv::Mat::zeros(key.size(), CV_8U)), padded, margin,
                       margin, margin, margin, cv::BORDER_REPLICATE);
    const engram::Affine to_padded = engram::Affine{{1, 0, 1.0 * margin, 0, 1, 1.0 * margin}} * motion;
    cv::Mat missing;
    cv::warpAffine(padded, missing, cv::Matx23d(to_padded.m.data()), key.size(),
                   cv::INTER_NEAREST | cv::WARP_INVERSE_MAP, cv::BORDER_CONSTANT, 255);
    if (cv::countNonZero(missing) > 0)
      engram::put_mat(sample, "missing", missing);
    else
      sample.remove("missing");
  }

 private:
  std::optional<Thumbnail> target_;
};

ENGRAM_TRANSFORM(Align)
