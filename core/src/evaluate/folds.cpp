#include "evaluate/folds.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

namespace engram::host {

Folds::Folds(std::vector<Source> sources, int count) {
  std::ranges::sort(sources, {}, [](const Source& source) { return std::tie(source.label, source.id); });
  std::map<Index, int> by_id;
  for (const Source& source : sources) {
    const int next = static_cast<int>(std::ssize(by_id) % count);
    folds_[{source.position, source.index.value_or(0)}] = by_id.try_emplace(source.id, next).first->second;
  }
  if (std::ssize(by_id) < count) {
    throw Error(fmt::format("{} folds need as many different images, but there are {}.", count, by_id.size()));
  }
}

int Folds::of(Index position, Index index) const {
  const auto found = folds_.find({position, index});
  return found == folds_.end() ? -1 : found->second;
}

}  // namespace engram::host
