#include "recognition.hpp"

#include "pixels.hpp"

#include <limits>
#include <numbers>

namespace engram::completion {
namespace {

// Σ min(|a - b|, cap)²: a distance in which no entry counts for more than its cap.
ENGRAM_SIMD Index capped_distance(const std::uint8_t* a, const std::uint8_t* b, const std::uint8_t* caps, Index count) {
  constexpr Index block = 1 << 15;  // 255² a term fits 31 bits
  Index total = 0;
  for (Index first = 0; first < count; first += block) {
    const Index last = std::min(count, first + block);
    std::int32_t sum = 0;
    for (Index i = first; i < last; ++i) {
      const std::uint8_t high = a[i] > b[i] ? a[i] : b[i];
      const std::uint8_t low = a[i] > b[i] ? b[i] : a[i];
      const std::uint8_t apart = high - low;
      const std::uint8_t cap = caps[i];
      const std::int16_t capped = apart < cap ? apart : cap;
      sum += capped * capped;
    }
    total += sum;
  }
  return total;
}

// Pairs of neighbours in a row.
cv::Mat left(const cv::Mat& image) { return image.colRange(0, image.cols - 1); }
cv::Mat right(const cv::Mat& image) { return image.colRange(1, image.cols); }
cv::Mat both(const cv::Mat& mask) { return left(mask) & right(mask); }

struct Candidate {
  Index row = -1;
  Index distance = std::numeric_limits<Index>::max();
};

// The nearest stored image on the known pixels, and the runner-up.
std::pair<Candidate, Candidate> two_nearest(const Gallery& gallery, const cv::Mat& key, const cv::Mat& known, int cap) {
  const cv::Mat caps = repeated(cv::min(known, cap), key.channels());
  const Index entries = gallery.images.cols();
  const std::uint8_t* images = gallery.images.values<std::uint8_t>().data();
  Candidate best;
  Candidate second;
  for (const Index row : gallery.distinct) {
    Candidate next{row, capped_distance(key.ptr(), images + row * entries, caps.ptr(), entries)};
    if (next.distance < best.distance) std::swap(next, best);
    if (next.distance < second.distance) second = next;
  }
  return {best, second};
}

// Whether the key has, to the grey level, a fair share of the stored image's edges (pairs of unequal neighbours).
// Edges that the rival has too, such as a common frame, are no evidence. Another photograph has a few per cent by
// chance; a copy with half its pixels destroyed has a quarter or more.
bool reproduces_edges(const cv::Mat& stored, const cv::Mat& same, const cv::Mat& same_in_rival, const cv::Mat& known) {
  const cv::Mat edges = (difference(left(stored), right(stored)) > 0) & both(known) & ~both(same_in_rival);
  const double count = cv::countNonZero(edges);
  return cv::countNonZero(edges & both(same)) > 0.1 * count + 1.5 * std::sqrt(count);
}

std::optional<Match> exact_copy(const Gallery& gallery, const cv::Mat& key, const cv::Mat& known) {
  const auto [best, rival] = two_nearest(gallery, key, known, 1);
  if (static_cast<double>(best.distance) >= 0.9 * static_cast<double>(rival.distance)) return {};
  const cv::Mat stored = gallery.image(best.row);
  const cv::Mat same = difference(key, stored) == 0;
  const Match match{.row = best.row, .damage = ~(same & known), .exact = true};
  // A few equal values might be chance.
  if (best.distance == 0) return cv::countNonZero(known) * key.channels() >= 8 ? std::optional(match) : std::nullopt;
  const cv::Mat same_in_rival =
      rival.row < 0 ? cv::Mat::zeros(known.size(), CV_8U) : difference(stored, gallery.image(rival.row)) == 0;
  return reproduces_edges(stored, same, same_in_rival, known) ? std::optional(match) : std::nullopt;
}

// Compression spoils colour more than brightness.
cv::Mat brightness(const cv::Mat& image) {
  if (image.channels() == 1) return image;
  cv::Mat grey;
  cv::cvtColor(image, grey, cv::COLOR_RGB2GRAY);
  return grey;
}

// Square cells over the trusted pixels: about 12 a side, and larger if they would hold too few pixels.
class Cells {
 public:
  Cells(const cv::Mat& trusted, double side) : trusted_(trusted), side_(std::max(4, cvRound(side / 12))) {
    const double per_cell = static_cast<double>(cv::countNonZero(trusted)) / cv::countNonZero(sums(trusted));
    if (per_cell < least_pixels) side_ = cvRound(side_ * std::sqrt(least_pixels / per_cell));
    cv::sqrt(sums(trusted) / 255, root_counts_);
  }

  int occupied() const { return cv::countNonZero(root_counts_); }
  // A column whose squared norm is that of the image with each cell replaced by its mean.
  cv::Mat of(const cv::Mat& image) const { return sums(image) / cv::max(root_counts_, 1); }
  const cv::Mat& of_ones() const { return root_counts_; }

  static constexpr double least_pixels = 20;

 private:
  cv::Mat sums(const cv::Mat& image) const {
    cv::Mat_<double> totals;
    cv::integral(image & trusted_, totals, CV_64F);
    std::vector<double> cells;
    for (int y = 0; y < image.rows; y += side_) {
      for (int x = 0; x < image.cols; x += side_) {
        const int bottom = std::min(y + side_, image.rows);
        const int end = std::min(x + side_, image.cols);
        cells.push_back(totals(bottom, end) - totals(bottom, x) - totals(y, end) + totals(y, x));
      }
    }
    return cv::Mat(cells, true);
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

// Noise, blur, compression and low resolution spoil fine detail and leave the means of cells almost alone, whereas
// another photograph of the same thing differs at every scale. So the key's cells are fitted by the stored image's,
// allowing for exposure and blur. The cells' misfit must be a small share of the pixels', and what the fit leaves of
// the pixels must be faint or else look like noise.
std::optional<Match> degraded_copy(const Gallery& gallery, const cv::Mat& key, Index row, const cv::Mat& trusted) {
  constexpr int least_cells = 16;
  const double pixels = cv::countNonZero(trusted);
  if (pixels < least_cells * Cells::least_pixels) return {};
  const Cells cells(trusted, gallery.side());
  if (cells.occupied() < least_cells) return {};

  const cv::Mat seen = brightness(key);
  const cv::Mat sharp = brightness(under_noise_of(key, gallery.image(row), trusted));
  const cv::Mat soft = box_mean(sharp, 0.02 * gallery.side());
  const cv::Mat softer = box_mean(sharp, std::max(3.0, 0.06 * gallery.side()));
  const cv::Mat observed = cells.of(seen);
  cv::Mat terms;
  cv::hconcat(std::vector{cells.of_ones(), cells.of(sharp), cells.of(soft), cells.of(softer)}, terms);
  cv::Mat_<double> fit;
  cv::solve(terms, observed, fit, cv::DECOMP_SVD | cv::DECOMP_NORMAL);
  const Match match{.row = row, .damage = ~trusted, .exact = false, .gain = fit(1) + fit(2) + fit(3), .offset = fit(0)};

  const double contrast = observed.dot(observed) - std::pow(observed.dot(cells.of_ones()), 2) / pixels;
  const double coarse = cv::norm(terms * fit, observed, cv::NORM_L2SQR);
  if (match.gain < 0.2 || coarse >= 0.1 * contrast) return {};

  const cv::Mat above_offset = floats(seen) - match.offset;
  const Misfit fine(above_offset - floats(sharp, match.gain), trusted);
  const double left_by_noise = fine.total * cells.occupied() / pixels;
  if (coarse > std::max(1.5 * left_by_noise + 0.03 * std::max(fine.structured, 0.1 * fine.total), 2e-4 * contrast))
    return {};

  const Misfit rest(above_offset - floats(sharp, fit(1)) - floats(soft, fit(2)) - floats(softer, fit(3)), trusted);
  const double by_chance = 3 * rest.total / std::sqrt(pixels);
  return rest.structured <= 0.04 * contrast + by_chance ? std::optional(match) : std::nullopt;
}

// A degraded copy, part of which is covered. What is left must hold a fair share of the stored image's detail.
std::optional<Match> covered_copy(const Gallery& gallery, const cv::Mat& key, const cv::Mat& known) {
  const Index row = two_nearest(gallery, key, known, 24).first.row;
  const cv::Mat stored = gallery.image(row);
  const cv::Mat misfit = box_mean(difference(key, stored), 0.02 * gallery.side());
  cv::Mat covered = misfit > 2 * quantile(misfit, 0.3) + 6;
  cv::morphologyEx(covered, covered, cv::MORPH_CLOSE, cv::Mat(), {-1, -1}, cvCeil(0.03 * gallery.side()));
  const cv::Mat detail = local_range(stored);
  if (cv::sum(detail & covered)[0] > 0.65 * cv::sum(detail)[0]) return {};
  return degraded_copy(gallery, key, row, ~covered);
}

}  // namespace

std::optional<Match> recognise(const Gallery& gallery, const cv::Mat& key, const cv::Mat& missing) {
  const cv::Mat known = ~missing;
  if (auto match = exact_copy(gallery, key, known)) return match;
  const auto [best, rival] = two_nearest(gallery, key, known, 255);
  if (best.distance == rival.distance) return {};  // the known pixels do not tell them apart
  if (auto match = degraded_copy(gallery, key, best.row, known)) return match;
  return cv::countNonZero(missing) == 0 ? covered_copy(gallery, key, known) : std::nullopt;
}

}  // namespace engram::completion
