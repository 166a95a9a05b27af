// Kohonen's novelty filter over whole patterns: novelty = (I − A A⁺) x.
#pragma once

#include "support/projector.hpp"

#include <algorithm>

namespace novelty {

// Missing entries take no part in the fit, and have no novelty. Neighbours in the batch with one mask share a solve.
inline void answer_masked(const engram::Projector& projector, const engram::Batch& batch, const engram::State& state,
                          engram::MapOf<float> novelty) {
  using engram::Index;
  const engram::Array keys = batch.keys();
  const engram::Array missing = batch.get("missing");
  for (Index first = 0, last = 0; first < keys.rows(); first = last) {
    const auto hidden = missing[first].values<std::uint8_t>();
    while (last < keys.rows() && std::ranges::equal(missing[last].values<std::uint8_t>(), hidden)) ++last;
    std::vector<Index> known;
    for (Index entry = 0; entry < keys.cols(); ++entry) {
      if (hidden[entry / keys.channels()] == 0) known.push_back(entry);
    }
    if (std::ssize(known) == keys.cols()) continue;
    novelty.middleRows(first, last - first).setZero();
    if (known.empty()) continue;

    const engram::Array run(keys[first].data(), keys.type(), keys.shape().item().times(last - first));
    const engram::MatrixOf<float> rest = engram::matrix_of<float>(run) - projector.project_known(run, known, state);
    for (Index row = first; row < last; ++row) {
      for (const Index entry : known) novelty(row, entry) = rest(row - first, entry);
    }
  }
}

inline void answer_whole(const engram::Projector& projector, const engram::Batch& batch, const engram::State& state,
                         const engram::Outputs& out) {
  const engram::Array keys = batch.keys();
  auto novelty = out.pattern("novelty");
  keys.copy_to(novelty.data());
  novelty -= projector.project(batch, state);
  if (batch.has("missing") && !state.held_out()) answer_masked(projector, batch, state, novelty);

  auto map = out.pattern("map", {keys.height(), keys.width(), 1});
  engram::MapOf<float>(map.data(), map.size(), 1) =
      engram::MapOf<float>(novelty.data(), map.size(), keys.channels()).rowwise().norm();
}

inline void explain_whole(const engram::Projector& projector, const engram::Shape& grid, const engram::State& state,
                          const engram::Store& pictures) {
  if (grid[2] != 1 && grid[2] != 3) return;
  const auto draw = [&](const char* name, const engram::Matrix& rows) {
    engram::MapOf<float>(pictures.put<float>(name, grid.times(rows.rows())).data(), rows.rows(), rows.cols()) =
        rows.cast<float>();
  };
  draw("mean", engram::Projector::mean(state));
  if (const engram::Matrix axes = projector.axes(state, 16); axes.rows() > 0) draw("basis", axes);
}

}  // namespace novelty
