#include "recognition.hpp"

#include "support/shapes.hpp"

#include "degraded.hpp"
#include "pixels.hpp"
#include "rectangle.hpp"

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

// Compares a key with the stored images on its known pixels, none of which counts for more than `cap` grey levels.
class Search {
 public:
  Search(const Gallery& gallery, const cv::Mat& key, const cv::Mat& known, int cap)
      : gallery_(gallery), key_(key.ptr()), caps_(repeated(cap == 255 ? known : cv::min(known, cap), key.channels())) {
    const cv::Rect box = cv::boundingRect(known);
    first_ = Index{box.y} * key.cols * key.channels();
    end_ = first_ + Index{box.height} * key.cols * key.channels();
  }

  Nearest nearest() const {
    constexpr std::size_t most_rivals = 8;
    std::vector<std::pair<Index, Index>> ranked;  // distance, and place among the distinct images
    for (const Index row : gallery_.distinct) ranked.emplace_back(distance(row, first_, end_), ranked.size());
    const auto end = ranked.begin() + static_cast<Index>(std::min(most_rivals + 1, ranked.size()));
    std::ranges::partial_sort(ranked, end);
    Nearest found{gallery_.distinct[ranked[0].second], {}};
    for (auto next = ranked.begin() + 1; next != end; ++next) found.rivals.push_back(gallery_.distinct[next->second]);
    return found;
  }

  // Up to two that equal the key. Most are ruled out by their first few bytes.
  std::vector<Index> equal_rows() const {
    std::vector<Index> rows;
    for (const Index row : gallery_.distinct) {
      Index at = first_;
      for (Index step = 64; at < end_ && distance(row, at, std::min(at + step, end_)) == 0; step *= 2) at += step;
      if (at >= end_) rows.push_back(row);
      if (rows.size() == 2) break;
    }
    return rows;
  }

 private:
  Index distance(Index row, Index first, Index end) const {
    return capped_distance(key_ + first, images_ + row * entries_ + first, caps_.ptr() + first, end - first);
  }

  Gallery gallery_;
  const std::uint8_t* images_ = gallery_.images.values<std::uint8_t>().data();
  Index entries_ = gallery_.images.cols();
  const std::uint8_t* key_;
  cv::Mat caps_;
  Index first_, end_;  // the entries of the rows that hold known pixels
};

// Whether the key has, to the grey level, a fair share of the stored image's edges (pairs of unequal neighbours).
// Edges that the rival has too, such as a common frame, are no evidence. Another photograph has a few per cent by
// chance; a copy with half its pixels destroyed has a quarter or more.
bool reproduces_edges(const cv::Mat& stored, const cv::Mat& same, const cv::Mat& same_in_rival, const cv::Mat& known) {
  const cv::Mat edges = (difference(left(stored), right(stored)) > 0) & both(known) & ~both(same_in_rival);
  const double count = cv::countNonZero(edges);
  return cv::countNonZero(edges & both(same)) > 0.1 * count + 1.5 * std::sqrt(count);
}

// A copy in which some pixels were replaced, and the others are untouched.
std::optional<Match> exact_copy(const Gallery& gallery, const cv::Mat& key, const cv::Mat& known,
                                const Nearest& nearest) {
  const Index row = nearest.row;
  const cv::Mat stored = gallery.image(row);
  const cv::Mat wrong = (difference(key, stored) > 0) & known;
  if (share_of(wrong) > 0.9 * share_of(known)) return {};
  cv::Mat same_in_rival = cv::Mat::zeros(known.size(), CV_8U);
  if (!nearest.rivals.empty()) {
    const Index rival = nearest.rivals.front();
    if (share_of(wrong) >= 0.9 * share_of(difference(key, gallery.image(rival)) & known)) return {};
    same_in_rival = difference(stored, gallery.image(rival)) == 0;
  }
  if (!reproduces_edges(stored, ~wrong, same_in_rival, known)) return {};
  return Match{.row = row, .damage = wrong | ~known, .exact = true};
}

// A degraded copy, part of which is covered. What is left must hold a fair share of the detail that the stored image
// does not share with its rival.
std::optional<Match> covered_copy(const Gallery& gallery, const cv::Mat& key, const cv::Mat& known) {
  const Nearest nearest = Search(gallery, key, known, 24).nearest();
  const cv::Mat stored = gallery.image(nearest.row);
  const cv::Mat misfit = box_mean(difference(key, stored), 0.02 * gallery.side());
  cv::Mat covered = misfit > 2 * quantile(misfit, 0.3) + 6;
  cv::morphologyEx(covered, covered, cv::MORPH_CLOSE, cv::Mat(), {-1, -1}, cvCeil(0.03 * gallery.side()));
  cv::Mat detail = local_range(stored);
  if (!nearest.rivals.empty()) detail &= difference(stored, gallery.image(nearest.rivals.front())) > 0;
  if (cv::sum(detail & covered)[0] > 0.65 * cv::sum(detail)[0]) return {};
  return degraded_copy(gallery, key, nearest, ~covered);
}

// Whether what matches is only a piece of the stored image, pasted into a larger picture of the same kind. The piece is
// then the damage. A piece on a blank or noisy ground is still a key.
bool is_pasted_piece(const Gallery& gallery, const cv::Mat& key, const Match& match) {
  if (share_of(match.damage) < 0.5) return false;
  const cv::Rect piece = pasted_rectangle(key);
  if (piece.empty() || share_of(match.damage(piece)) > 0.5) return false;
  cv::Mat ground(key.size(), CV_8U, cv::Scalar(255));
  ground(piece) = 0;
  cv::erode(ground, ground, cv::Mat());
  const auto roughness = [&](const cv::Mat& image) { return cv::mean(local_range(image), ground)[0]; };
  const double relative = roughness(key) / (roughness(gallery.image(match.row)) + 1e-9);
  return relative > 0.25 && relative < 4;
}

}  // namespace

std::optional<Match> recognise(const Gallery& gallery, const cv::Mat& key, const cv::Mat& missing) {
  const cv::Mat known = ~missing;
  const Search squares(gallery, key, known, 255);
  if (const std::vector<Index> equal = squares.equal_rows(); !equal.empty()) {
    constexpr int beyond_chance = 8;  // equal values
    if (equal.size() > 1 || cv::countNonZero(known) * key.channels() < beyond_chance) return {};
    return Match{.row = equal[0], .damage = missing, .exact = true};
  }
  if (cv::countNonZero(missing) > 0) {
    const Nearest nearest = squares.nearest();
    if (auto match = exact_copy(gallery, key, known, nearest)) return match;
    return degraded_copy(gallery, key, nearest, known);
  }
  std::optional<Match> match = exact_copy(gallery, key, known, Search(gallery, key, known, 1).nearest());
  if (!match) match = degraded_copy(gallery, key, squares.nearest(), known);
  if (!match) match = covered_copy(gallery, key, known);
  if (match && is_pasted_piece(gallery, key, *match)) match.reset();
  return match;
}

}  // namespace engram::completion
