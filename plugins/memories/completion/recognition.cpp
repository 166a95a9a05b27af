#include "recognition.hpp"

#include "pixels.hpp"

#include <limits>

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
  const int reproduced = cv::countNonZero(edges & both(same));
  return reproduced >= 8 && reproduced >= 0.12 * cv::countNonZero(edges);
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

// Sums over the trusted pixels of square cells: one row a cell, one column a channel.
cv::Mat cell_sums(const cv::Mat& image, const cv::Mat& trusted, int cell) {
  const int channels = image.channels();
  const int across = (image.cols + cell - 1) / cell;
  cv::Mat_<double> sums = cv::Mat_<double>::zeros(across * ((image.rows + cell - 1) / cell), channels);
  const cv::Mat kept = cv::Mat(image & repeated(trusted, channels)).reshape(1);
  cv::Mat_<int> strip;
  for (int top = 0; top < image.rows; top += cell) {
    cv::reduce(kept.rowRange(top, std::min(top + cell, image.rows)), strip, 0, cv::REDUCE_SUM, CV_32S);
    for (int x = 0; x < image.cols; ++x) {
      for (int c = 0; c < channels; ++c) sums(top / cell * across + x / cell, c) += strip(x * channels + c);
    }
  }
  return sums;
}

// How much of a residual is unrelated to its neighbour: 1 for white noise, near 0 for a smooth one.
double white_share(const cv::Mat& residual, const cv::Mat& trusted) {
  const cv::Mat pairs = both(trusted);
  return cv::norm(left(residual), right(residual), cv::NORM_L2SQR, pairs) /
         (2 * cv::norm(left(residual), cv::NORM_L2SQR, pairs) + 1e-9);
}

// Noise, blur, compression and low resolution spoil fine detail and leave the averages of cells almost alone, whereas
// another photograph of the same thing differs at every scale. So the key's cells are fitted by the stored image's,
// allowing for blur and exposure, and the misfit must be a small share of the misfit of single pixels.
std::optional<Match> degraded_copy(const Gallery& gallery, const cv::Mat& key, Index row, const cv::Mat& trusted) {
  const cv::Mat stored = gallery.image(row);
  const cv::Mat ones(key.size(), key.type(), cv::Scalar::all(1));
  const double pixels = cv::countNonZero(trusted);
  const auto occupied = [](const cv::Mat& counts) { return cv::countNonZero(counts.col(0)); };
  int cell = std::max(4, cvRound(gallery.side() / 12));
  constexpr double least_per_cell = 20;
  cell = cvRound(cell * std::sqrt(std::max(1.0, least_per_cell * occupied(cell_sums(ones, trusted, cell)) / pixels)));
  const cv::Mat counts = cell_sums(ones, trusted, cell);
  if (pixels < 16 * least_per_cell || occupied(counts) < 16) return {};

  cv::Mat root_counts;
  cv::sqrt(cv::max(counts, 1), root_counts);
  const auto cells = [&](const cv::Mat& image) {
    return cv::Mat(cell_sums(image, trusted, cell) / root_counts).reshape(1, static_cast<int>(counts.total()));
  };
  cv::Mat terms;
  cv::hconcat(std::vector{cells(ones), cells(stored), cells(box_mean(stored, 0.02 * gallery.side())),
                          cells(box_mean(stored, 0.06 * gallery.side()))},
              terms);
  const cv::Mat observed = cells(key);
  cv::Mat_<double> fit;
  cv::solve(terms, observed, fit, cv::DECOMP_SVD | cv::DECOMP_NORMAL);
  const Match match{.row = row, .damage = ~trusted, .exact = false, .gain = fit(1) + fit(2) + fit(3), .offset = fit(0)};

  const double coarse = cv::norm(terms * fit, observed, cv::NORM_L2SQR);
  const cv::Mat residual = floats(key) - floats(stored, match.gain) - cv::Scalar::all(match.offset);
  const double fine = cv::norm(residual, cv::NORM_L2SQR, trusted);
  const double contrast = observed.dot(observed) - std::pow(observed.dot(terms.col(0)), 2) / (pixels * key.channels());
  const double left_by_white_noise = occupied(counts) / pixels;
  const double structured = std::max(1 - white_share(residual, trusted), 0.1);
  const double allowed = std::max((1.5 * left_by_white_noise + 0.03 * structured) * fine, 1e-4 * contrast);
  const bool resembles = match.gain > 0.2 && coarse < 0.1 * contrast;
  return resembles && coarse <= allowed ? std::optional(match) : std::nullopt;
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
