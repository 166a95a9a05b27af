// Divides a set of images for cross-validation.
#pragma once

#include "inputs/item.hpp"

#include <map>

namespace engram::host {

// Each label is spread evenly over the folds. The division depends on the pixels alone, not on names or order, and
// copies of an image share a fold, so that none is tested on a model that has stored it.
class Folds {
 public:
  Folds(std::vector<Source> sources, int count);

  // As in Listing::wanted. -1 for an image that was not among the sources.
  int of(Index position, Index index) const;

 private:
  std::map<std::pair<Index, Index>, int> folds_;
};

}  // namespace engram::host
