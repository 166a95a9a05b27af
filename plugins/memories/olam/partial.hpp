// Answers partial keys: with the memory that the stored patterns' known entries alone would have given.
#pragma once

#include "dual.hpp"
#include "primal.hpp"

namespace engram::olam {

// A copy of some columns of an array, in its own element type.
class Columns {
 public:
  Columns(const Array& rows, const Rows& columns) : bytes_(rows.rows() * columns.size() * element_bytes(rows.type())) {
    with_element(rows.type(), [&]<class T>(T) {
      MapOf<T>(reinterpret_cast<T*>(bytes_.data()), rows.rows(), std::ssize(columns)) = map_of<T>(rows)(all, columns);
    });
    array_ = Array(bytes_.data(), rows.type(), {rows.rows(), std::ssize(columns)});
  }
  Columns(const Columns&) = delete;
  Columns& operator=(const Columns&) = delete;

  const Array& array() const { return array_; }

 private:
  std::vector<char> bytes_;
  Array array_;
};

class PartialMemory {
 public:
  PartialMemory(std::span<const std::uint8_t> gap, Index channels, const Settings& settings, const State& state) {
    if (settings.form == "random")
      throw Error(
          "random features cannot leave out masked or transparent pixels. Train with the linear or kernel form.");
    for (Index entry = 0; entry < std::ssize(gap) * channels; ++entry) {
      if (gap[entry / channels] == 0) known_.push_back(entry);
    }
    if (state.has("weights"))
      fit_to_sums(settings, state);
    else
      fit_to_patterns(settings, state);
  }

  Matrix recall(const Array& keys, const Settings& settings) const {
    const Columns known(keys, known_);
    if (!patterns_) return fit_.answers(known.array());
    return fit_.answers(similarities(known.array(), patterns_->array(), standardisers_, settings));
  }

 private:
  void fit_to_sums(const Settings& settings, const State& state) {
    Matrix gram = state.has("gram") ? Symmetric(state.get("gram").values<double>()).block(known_)
                                    : engram::gram(View(Columns(state.patterns().keys(), known_).array()).t());
    Totals totals = totals_of(settings, state);
    totals.keys = totals.keys(all, known_).eval();
    totals.cross = totals.cross(known_, all).eval();
    fit_ = solve_primal(std::move(gram), std::move(totals), settings.ridge.value_or(0), settings).second;
  }

  void fit_to_patterns(const Settings& settings, const State& state) {
    const Array keys = patterns_.emplace(state.patterns().keys(), known_).array();
    require_dual_memory(keys.rows());
    if (settings.form == "kernel") standardisers_ = standardisers(keys);
    Matrix gram = similarities(keys, keys, standardisers_, settings);
    const RowOf<double> mean_similarities = gram.colwise().mean();
    std::vector<double> inverse(triangle(keys.rows()));
    invert(std::move(gram), settings.ridge.value_or(0), settings.rank, settings.center, inverse);
    const Matrix responses = responses_of(state.patterns(), settings, state);
    fit_ = Fit::of(Symmetric(inverse).times(responses), mean_similarities, responses.colwise().mean(), settings);
  }

  Rows known_;
  std::optional<Columns> patterns_;  // in the dual form
  Matrix standardisers_;
  Fit fit_;
};

}  // namespace engram::olam
