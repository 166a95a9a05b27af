#include "evaluate/ranking.hpp"

#include <algorithm>
#include <bit>
#include <map>

namespace engram::host {
namespace {

constexpr double aupro_limit = 0.3;
constexpr unsigned fraction_bits = 13;
constexpr unsigned ties_in_octave = 1U << fraction_bits;

// Lowers the threshold past each tie in turn. Curves are straight within a tie.
Ranking sweep(const std::vector<Tie>& highest_first) {
  const auto sum = [](const Tie& a, const Tie& b) {
    return Tie{a.good + b.good, a.defective + b.defective, a.regions + b.regions};
  };
  Tie all;
  for (const Tie& tie : highest_first) all = sum(all, tie);
  if (all.defective == 0) return {};

  Ranking areas{0, 0, 0, 0};
  Tie flagged;
  for (const Tie& tie : highest_first) {
    areas.auroc += tie.good * (flagged.defective + tie.defective / 2);
    const double within_limit = std::min(tie.good, aupro_limit * all.good - flagged.good);
    if (within_limit > 0) areas.aupro += within_limit * (flagged.regions + tie.regions * within_limit / tie.good / 2);
    flagged = sum(flagged, tie);
    const double alarms = flagged.defective + flagged.good;
    areas.average_precision += tie.defective * flagged.defective / alarms;
    areas.best_dice = std::max(areas.best_dice, 2 * flagged.defective / (alarms + all.defective));
  }
  const auto ratio = [](double area, double whole) { return whole > 0 ? area / whole : Ranking::undefined; };
  return {ratio(areas.auroc, all.good * all.defective), areas.average_precision / all.defective,
          ratio(areas.aupro, aupro_limit * all.good * all.regions), areas.best_dice};
}

// The pixels joined to `seed` by sides or corners. Clears them from `unvisited`.
std::vector<Index> take_region(Index seed, Index width, std::vector<std::uint8_t>& unvisited) {
  const Index height = std::ssize(unvisited) / width;
  std::vector<Index> region{seed};
  unvisited[seed] = 0;
  for (std::size_t next = 0; next < region.size(); ++next) {
    const Index row = region[next] / width;
    const Index column = region[next] % width;
    for (Index y = std::max<Index>(row - 1, 0); y < std::min(row + 2, height); ++y) {
      for (Index x = std::max<Index>(column - 1, 0); x < std::min(column + 2, width); ++x) {
        if (unvisited[y * width + x] == 0) continue;
        unvisited[y * width + x] = 0;
        region.push_back(y * width + x);
      }
    }
  }
  return region;
}

}  // namespace

Ranking rank_scores(const std::vector<double>& good, const std::vector<double>& defective) {
  std::map<double, Tie, std::greater<>> by_score;
  for (const double score : good) ++by_score[score].good;
  for (const double score : defective) ++by_score[score].defective;
  std::vector<Tie> ties;
  ties.reserve(by_score.size());
  for (const auto& [score, tie] : by_score) ties.push_back(tie);
  return sweep(ties);
}

Tie& PixelRanking::tie_of(float score) {
  // A float's bits sort as the float does, once negative ones are inverted and positive ones put above them.
  const auto bits = std::bit_cast<std::uint32_t>(score);
  const std::uint32_t ordered = score < 0 ? ~bits : bits | 0x80000000U;
  std::vector<Tie>& octave = octaves_[ordered >> 23U];
  if (octave.empty()) octave.resize(ties_in_octave);
  return octave[(ordered >> (23U - fraction_bits)) % ties_in_octave];
}

void PixelRanking::add(const Array& map, const Array& truth) {
  const auto scores = map.values<float>();
  const auto defects = truth.values<std::uint8_t>();
  std::vector<std::uint8_t> unvisited(defects.begin(), defects.end());
  for (Index pixel = 0; pixel < std::ssize(scores); ++pixel) {
    if (defects.empty() || defects[pixel] == 0) {
      ++tie_of(scores[pixel]).good;
    } else if (unvisited[pixel] != 0) {
      const std::vector<Index> region = take_region(pixel, map.width(), unvisited);
      for (const Index member : region) {
        Tie& tie = tie_of(scores[member]);
        ++tie.defective;
        tie.regions += 1 / static_cast<double>(region.size());
      }
    }
  }
}

Ranking PixelRanking::ranking() const {
  std::vector<Tie> ties;
  for (const std::vector<Tie>& octave : octaves_) {
    std::ranges::copy_if(octave, std::back_inserter(ties), [](const Tie& tie) { return tie.good + tie.defective > 0; });
  }
  std::ranges::reverse(ties);
  return sweep(ties);
}

}  // namespace engram::host
