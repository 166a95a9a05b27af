// A novelty filter for each zone of the grid, over the feature vectors x found there:
//
//   novelty = F (x − mean),   F = I − C (C + λI)⁺,   map = √((x − mean) · novelty)
//
// C is the zone's covariance. With λ = 0, F is Kohonen's I − A A⁺ and the map is the novelty's length. Otherwise
// F = λ (C + λI)⁻¹ damps each direction by how much good images vary along it, and the map is a Mahalanobis distance.
#pragma once

#include "cells.hpp"

namespace novelty {

struct Settings {
  std::string form = "image";
  int rings = 10;
  double slack = 0;
  double golden = 0;
  double ridge = 0;
  int rank = 0;
  bool center = false;
  int chessboard = 0;
};

class LocalFilters {
 public:
  LocalFilters(const Settings& settings, const engram::Shape& grid);

  void accumulate(const engram::Batch& batch, double weight, const engram::StateWriter& state) const;
  void finish(const engram::StateWriter& state) const;
  void apply(const engram::Batch& batch, const engram::State& state, const engram::Outputs& out) const;
  void explain(const engram::State& state, const engram::Store& pictures) const;

 private:
  class Answers;

  Moments stored(const engram::State& state, Index zone) const;
  Moments pooled(const engram::State& state) const;
  Moments steadied(Moments own, const Moments& pool, const Zone& zone) const;
  Row origin(const Moments& moments) const;
  Matrix filter(const Matrix& covariance, double lambda) const;

  void answer_held_out(const Cells& cells, const engram::Batch& batch, const engram::State& state,
                       Answers& answers) const;
  void answer(const Cells& cells, const engram::State& state, Answers& answers) const;
  void answer_from(const Moments& moments, double lambda, const Cells& cells, const std::vector<Index>& which,
                   Answers& answers) const;
  void leave_one_out(const Cells& cells, std::span<const std::int32_t> copies, const engram::State& state,
                     Answers& answers) const;
  void leave_out(const Cells& cells, Index first, Index last, double copies, const engram::State& state,
                 Answers& answers) const;
  void put_steepness(const engram::StateWriter& state) const;
  void forgive_misplacement(const Cells& cells, const engram::State& state, Answers& answers) const;

  Settings settings_;
  int height_, width_;
  Index channels_;
  std::vector<Zone> zones_;
};

}  // namespace novelty
