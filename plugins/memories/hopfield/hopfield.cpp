// Iterated recall. The classical net repeats x ← sign(M x), with M = F Fᵀ less its diagonal: F = A for Hebb's rule,
// and an orthonormal basis of A for the projection rule. The modern form repeats x ← A softmax(β Aᵀ x).
#include "support/associator.hpp"

namespace engram {

struct Hopfield {
  static constexpr About about{.name = "hopfield", .summary = "Recalls a pattern by iterating until nothing changes"};
  std::string rule = "projection";
  bool synchronous = false;
  int steps = 100;
  double beta = 4;

  void describe(Schema& schema) {
    schema.option("rule", rule, "hebb holds about 0.14 n random patterns; projection also holds similar ones")
        .one_of("hebb|projection|softmax");
    schema.option("synchronous", synchronous, "Update all units at once, which may oscillate").adjustable();
    schema.option("steps", steps, "The most sweeps over the units").between(1, 100'000).adjustable();
    schema.option("beta", beta, "The softmax's sharpness; a low one blends similar patterns").at_least(0).adjustable();
    schema.optional_input("missing", "Entries of the key that start as 0");
    schema.pattern("recollection", "The final state");
    schema.field("steps", "How many sweeps changed the state");
    schema.field("converged", "True if the final state is stable");
    schema.field("match", "The stored image that the final state equals; null for a spurious state");
  }

  static Plan plan(Batch /*first*/) { return {.keep = true}; }

  void train(Batch all, StateWriter state) const {
    if (rule != "softmax" && !support::is_bipolar(all)) {
      throw Error("this rule needs bipolar patterns. Set digitize.code=bipolar, or hopfield.rule=softmax");
    }
    if (rule != "projection") return;
    require_memory(16.0 * static_cast<double>(all.size()) * static_cast<double>(all.size()));
    const Matrix whitener = whiten(gram(all.keys()));
    if (whitener.rows() == all.keys().cols()) {
      throw Error(
          "the patterns span every entry, so the projection rule would recall any input unchanged. "
          "Store fewer or larger patterns, or set hopfield.rule=softmax");
    }
    state.put("whitener", whitener);
  }

  void prepare(State state) {
    stored_ = state.patterns().matrix<double>();
    if (rule == "hebb") factor_ = stored_.transpose();
    if (rule == "projection") factor_ = product(View(stored_).t(), View(state.get("whitener")).t());
    diagonal_ = factor_.rowwise().squaredNorm().transpose();
  }

  void apply(Batch batch, State state, Outputs out) const {
    const Matrix keys = support::known_entries(batch);
    auto recollection = out.pattern("recollection");
    const auto taken = out.values<std::int32_t>("steps");
    const auto converged = out.values<bool>("converged");
    const auto match = out.sources("match");
    const auto sources = state.patterns().sources();
    parallel_for(keys.rows(), [&](Index i) {
      Row x = keys.row(i);
      for (Row next = stepped(x, support::known_of(batch, i));; next = stepped(x, Row::Ones(x.size()))) {
        converged[i] = (next - x).cwiseAbs().maxCoeff() < 1e-6;
        if (converged[i] || taken[i] == steps) break;
        x = next;
        ++taken[i];
      }
      recollection.row(i) = x.cast<float>();
      Index nearest = 0;
      const double distance = (stored_.rowwise() - x).cwiseAbs().rowwise().maxCoeff().minCoeff(&nearest);
      match[i] = distance < 0.002 ? sources[nearest] : -1;  // half a grey level
    });
  }

  void explain(State /*state*/, Store pictures) const {
    if (rule == "softmax") return;
    const auto recall = [&](const Matrix& keys) -> Matrix {
      return product(product(keys, factor_), View(factor_).t()) - keys * diagonal_.asDiagonal();
    };
    support::put_matrix_of(recall, stored_.cols(), stored_.cols(), pictures);
  }

 private:
  using Row = RowOf<double>;

  Row stepped(const Row& x, const Row& known) const { return rule == "softmax" ? blended(x, known) : swept(x); }

  // Updated in turn, units only lower the energy -xᵀ M x, so the net settles. A tie keeps the unit as it is.
  Row swept(Row x) const {
    Row overlaps = product(x, factor_);
    for (Index unit = 0; unit < x.size(); ++unit) {
      const double net = factor_.row(unit).dot(overlaps) - diagonal_(unit) * x(unit);
      const double next = (std::abs(net) < 1e-9 ? x(unit) : net) >= 0 ? 1 : -1;
      if (!synchronous && next != x(unit)) overlaps += (next - x(unit)) * factor_.row(unit);
      x(unit) = next;
    }
    return x;
  }

  // -|a - x|² / 2 is aᵀ x plus a constant for bipolar patterns, and does not favour the bright among grey patterns.
  Row blended(const Row& x, const Row& known) const {
    const Eigen::ArrayXd distances =
        ((stored_.rowwise() - x).array().square().rowwise() * known.array()).rowwise().sum();
    const Row weights = (beta / 2 * (distances.minCoeff() - distances)).exp().transpose();
    return product(weights, stored_) / weights.sum();
  }

  Matrix stored_;
  Matrix factor_;  // F, one row a unit
  Row diagonal_;
};

}  // namespace engram

ENGRAM_MEMORY(engram::Hopfield)
