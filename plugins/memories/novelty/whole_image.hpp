// Kohonen's novelty filter over whole patterns: novelty = (I − A A⁺) x.
#pragma once

#include "support/projector.hpp"

#include <algorithm>

namespace novelty {

inline void answer_whole(const engram::Projector& projector, const engram::Batch& batch, const engram::State& state,
                         const engram::Outputs& out) {
  const engram::Array keys = batch.keys();
  auto novelty = out.pattern("novelty");
  keys.copy_to(novelty.data());
  novelty -= projector.project(batch, state);
  // Missing pixels take no part in the fit, and have no novelty.
  const auto missing = batch.find("missing").values<std::uint8_t>();
  for (engram::Index pixel = 0; pixel < std::ssize(missing); ++pixel) {
    if (missing[pixel] != 0) std::fill_n(novelty.data() + pixel * keys.channels(), keys.channels(), 0.0F);
  }

  auto map = out.pattern("map", {keys.height(), keys.width(), 1});
  engram::MapOf<float>(map.data(), map.size(), 1) =
      engram::MapOf<float>(novelty.data(), map.size(), keys.channels()).rowwise().norm();
}

}  // namespace novelty
