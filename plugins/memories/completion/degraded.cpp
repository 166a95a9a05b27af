#include "degraded.hpp"

#include "nudge.hpp"
#include "pixels.hpp"

#include <numbers>
#include <numeric>

namespace engram::completion {
namespace {

void add_masked(const std::uint8_t* values, const std::uint8_t* mask, std::span<int> sums) {
  for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += values[i] & mask[i];
}

// Square cells over the trusted pixels: about 12 a side, and larger if they would hold too few pixels.
class Cells {
 public:
  Cells(const cv::Mat& trusted, double side) : trusted_(trusted), side_(std::max(4, cvRound(side / 12))) {
    cv::sqrt(sums(trusted) / 255, root_counts_);
    const double per_cell = static_cast<double>(cv::countNonZero(trusted)) / occupied();
    if (per_cell >= least_pixels) return;
    side_ = cvRound(side_ * std::sqrt(least_pixels / per_cell));
    cv::sqrt(sums(trusted) / 255, root_counts_);
  }

  int occupied() const { return cv::countNonZero(root_counts_); }
  // A column whose squared norm is that of the image with each cell replaced by its mean.
  cv::Mat of(const cv::Mat& image) const { return sums(image) / cv::max(root_counts_, 1); }
  const cv::Mat& of_ones() const { return root_counts_; }

  static constexpr double least_pixels = 20;

 private:
  cv::Mat sums(const cv::Mat& image) const {
    std::vector<double> cells;
    for (int top = 0; top < image.rows; top += side_) {
      std::vector<int> columns(image.cols);
      for (int y = top; y < std::min(top + side_, image.rows); ++y) add_masked(image.ptr(y), trusted_.ptr(y), columns);
      for (int x = 0; x < image.cols; x += side_) {
        cells.push_back(std::reduce(columns.begin() + x, columns.begin() + std::min(x + side_, image.cols)));
      }
    }
    return cv::Mat(static_cast<int>(cells.size()), 1, CV_64F, cells.data()).clone();
  }

  cv::Mat trusted_;
  int side_;
  cv::Mat root_counts_;
};

// The squared norm of a residual, and the part of it that neighbours share, of which white noise has none.
struct Misfit {
  double total;
  double structured;

  Misfit(const cv::Mat& residual, const cv::Mat& trusted) : total(cv::norm(residual, cv::NORM_L2SQR, trusted)) {
    const cv::Mat pairs = both(trusted);
    const double steps = cv::norm(left(residual), right(residual), cv::NORM_L2SQR, pairs);
    structured = total * (1 - steps / (2 * cv::norm(left(residual), cv::NORM_L2SQR, pairs) + 1e-9));
  }
};

// What a stored image looks like on average under the key's noise, which is cut off at black and at white.
cv::Mat under_noise_of(const cv::Mat& key, const cv::Mat& stored, const cv::Mat& trusted) {
  const Misfit misfit(floats(key) - floats(stored), trusted);
  const double sigma =
      std::sqrt(std::max(misfit.total - misfit.structured, 0.0) / cv::countNonZero(trusted) / key.channels());
  constexpr double slight = 10;
  if (sigma < slight) return stored;
  const auto cut_off = [&](int room) {  // E[max(noise - room, 0)]
    const double z = room / sigma / std::numbers::sqrt2;
    return sigma / std::numbers::sqrt2 * (std::exp(-z * z) * std::numbers::inv_sqrtpi - z * std::erfc(z));
  };
  cv::Mat_<std::uint8_t> means(1, 256);
  for (int level = 0; level < 256; ++level)
    means(level) = cv::saturate_cast<std::uint8_t>(level + cut_off(level) - cut_off(255 - level));
  cv::Mat expected;
  cv::LUT(stored, means, expected);
  return expected;
}

// Damage knows nothing of the other stored images, whereas a new image of the same kind lies among its nearest ones.
// So the key's pixels are fitted by forms of the nearest image and by the mean of its rivals, which must get no weight.
bool lies_among(const Gallery& gallery, const std::vector<Index>& rivals, const cv::Mat& seen,
                std::vector<cv::Mat> forms, const cv::Mat& trusted) {
  if (rivals.empty()) return false;
  cv::Mat others = cv::Mat::zeros(seen.size(), CV_32F);
  for (const Index row : rivals)
    others += floats(support::in_grey(gallery.image(row)), 1.0 / static_cast<double>(rivals.size()));
  forms.insert(forms.begin(), others);
  forms.push_back(seen);
  const int terms = static_cast<int>(forms.size()) - 1;
  cv::Mat centred = cv::Mat::zeros(terms + 1, static_cast<int>(seen.total()), CV_32F);
  for (int i = 0; i <= terms; ++i)
    cv::subtract(forms[i], cv::mean(forms[i], trusted), centred.row(i).reshape(1, seen.rows), trusted, CV_32F);
  cv::Mat_<double> products;
  cv::mulTransposed(centred, products, false, cv::noArray(), 1, CV_64F);

  const cv::Mat_<double> inverse = products(cv::Rect(0, 0, terms, terms)).inv(cv::DECOMP_SVD);
  const cv::Mat with_key = products(cv::Rect(terms, 0, 1, terms));
  const cv::Mat_<double> weights = inverse * with_key;
  const double noise = std::max(products(terms, terms) - weights.dot(with_key), 0.0) / cv::countNonZero(trusted);
  constexpr double least_share = 0.1;
  constexpr double standard_errors = 3.5;
  return weights(0) > std::max(least_share * cv::sum(weights)[0], standard_errors * std::sqrt(noise * inverse(0, 0)));
}

struct Comparison {
  std::optional<Match> match{};
  bool near = false;  // the cells differ no more than a nudge would make them
};

// Noise, blur, compression and low resolution spoil fine detail and leave the means of cells almost alone, whereas
// another photograph of the same thing differs at every scale. So the key's cells are fitted by the stored image's,
// allowing for exposure and blur. The cells' misfit must be a small share of the pixels', and what the fit leaves of
// the pixels must be faint or else look like noise.
Comparison compare_cells(const Gallery& gallery, const cv::Mat& key, const Nearest& nearest, const cv::Matx23d& nudge,
                         const cv::Mat& trusted) {
  constexpr int least_cells = 16;
  const double pixels = cv::countNonZero(trusted);
  if (pixels < least_cells * Cells::least_pixels) return {};
  const Cells cells(trusted, gallery.side());
  if (cells.occupied() < least_cells) return {};

  using support::in_grey;
  const cv::Mat seen = in_grey(key);  // compression spoils colour more than brightness
  const cv::Mat observed = cells.of(seen);
  const auto product_about_means = [&](const cv::Mat& a, const cv::Mat& b) {
    return a.dot(b) - a.dot(cells.of_ones()) * b.dot(cells.of_ones()) / pixels;
  };
  const double contrast = product_about_means(observed, observed);
  const cv::Mat stored = nudged(gallery.image(nearest.row), nudge);
  const cv::Mat plain = cells.of(in_grey(stored));
  constexpr double least_correlation = 0.9;
  if (product_about_means(observed, plain) <=
      least_correlation * std::sqrt(contrast * product_about_means(plain, plain)))
    return {};

  const cv::Mat sharp = in_grey(under_noise_of(key, stored, trusted));
  const cv::Mat soft = box_mean(sharp, 0.02 * gallery.side());
  const cv::Mat softer = box_mean(sharp, std::max(3.0, 0.06 * gallery.side()));
  cv::Mat terms;
  cv::hconcat(std::vector{cells.of_ones(), cells.of(sharp), cells.of(soft), cells.of(softer)}, terms);
  cv::Mat_<double> fit;
  cv::solve(terms, observed, fit, cv::DECOMP_SVD | cv::DECOMP_NORMAL);
  const Match match{.row = nearest.row,
                    .damage = ~trusted,
                    .exact = false,
                    .gain = fit(1) + fit(2) + fit(3),
                    .offset = fit(0),
                    .nudge = nudge};

  const double coarse = cv::norm(terms * fit, observed, cv::NORM_L2SQR);
  if (match.gain < 0.2 || coarse >= 0.1 * contrast) return {};

  const cv::Mat above_offset = floats(seen) - match.offset;
  const Misfit fine(above_offset - floats(sharp, match.gain), trusted);
  const double left_by_noise = fine.total * cells.occupied() / pixels;
  if (coarse > std::max(1.5 * left_by_noise + 0.03 * std::max(fine.structured, 0.1 * fine.total), 2e-4 * contrast))
    return {.near = coarse < 0.01 * contrast};

  const Misfit rest(above_offset - floats(sharp, fit(1)) - floats(soft, fit(2)) - floats(softer, fit(3)), trusted);
  const double by_chance = 3 * rest.total / std::sqrt(pixels);
  if (rest.structured > 0.04 * contrast + by_chance) return {};
  if (lies_among(gallery, nearest.rivals, seen,
                 {sharp, gaussian(floats(sharp), 0.8), gaussian(floats(sharp), 1.6), soft, softer}, trusted))
    return {};
  return {match};
}

}  // namespace

std::optional<Match> degraded_copy(const Gallery& gallery, const cv::Mat& key, const Nearest& nearest,
                                   const cv::Mat& trusted) {
  const auto [match, near] = compare_cells(gallery, key, nearest, cv::Matx23d::eye(), trusted);
  if (!near) return match;
  const auto nudge = find_nudge(gallery.image(nearest.row), key, trusted);
  return nudge ? compare_cells(gallery, key, nearest, *nudge, trusted).match : std::nullopt;
}

}  // namespace engram::completion
