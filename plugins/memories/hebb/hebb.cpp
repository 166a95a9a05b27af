// The correlation memory, M = B Aᵀ: one outer product a pair. While the patterns are kept, M x is formed as B (Aᵀ x).
#include "support/associator.hpp"
#include "support/projector.hpp"

namespace engram {

struct Hebb {
  static constexpr About about{.name = "hebb", .summary = "The correlation memory: recall in one step by Hebb's rule"};
  support::Responses responses{.kind = "key"};
  bool quantize = true;
  bool binary = false;
  bool zero_diagonal = false;
  bool list_net = false;

  void describe(Schema& schema) {
    responses.describe(schema);
    schema.option("quantize", quantize, "Send each recalled entry to +1 or -1; needs bipolar patterns");
    schema.option("binary", binary, "Units are 0 or 1 instead of -1 or +1; the weights stay bipolar").adjustable();
    schema.option("zero_diagonal", zero_diagonal, "No unit feeds itself, where keys recall themselves").adjustable();
    schema.option("list_net", list_net, "Put M x into the record").adjustable();
    if (list_net) schema.field("net", "M x, before any scaling or quantising");
    if (!responses.classifies()) schema.field("answered", "False if M x is zero: the memory has no answer");
  }

  static Plan plan(Batch first) { return Projector::plan(first); }

  void train(Batch all, StateWriter state) const {
    if (responses.classifies())
      accumulate(all, 1, state);
    else
      take_note(all, 1, state);
  }

  void accumulate(Batch batch, double weight, StateWriter state) const {
    take_note(batch, weight, state);
    const View keys = batch.keys();
    if (responses.classifies()) {
      const Matrix tags = support::one_hot(batch.labels(), state.label_count());
      multiply(View(tags).t(), keys, state.sums("class_correlation", tags.cols(), keys.cols()), weight, 1);
      state.sums("class_counts", tags.cols(), 1) += weight * tags.colwise().sum().transpose();
    } else {
      const View paired = batch.get(responses.array());
      multiply(paired.t(), keys, state.sums("correlation", paired.cols(), keys.cols()), weight, 1);
    }
  }

  static void finish(Batch /*sample*/, StateWriter /*state*/) {}

  void apply(Batch batch, State state, Outputs out) const {
    Matrix keys = support::known_entries(batch);
    if (binary) keys = keys.cwiseMax(0);
    const Matrix sums = net(keys, state);
    if (list_net) {
      const Matrix listed = responses.coded(sums);
      out.pattern("net", {listed.cols()}) = listed.cast<float>();
    }

    // Over a stored key's squared length, n if it is bipolar, so that a lone pair is recalled at its own strength.
    const double energy = state.row<double>("squares").sum() / state.get("count").number();
    const double scale = energy > 0 ? 1 / energy : 0;
    if (responses.classifies()) {  // by the mean of each class, or the largest class would win
      const Matrix scores = scale * (sums.array().rowwise() / state.row<double>("class_counts").array());
      responses.write(responses.coded(scores), state, out);
      return;
    }
    Matrix recalled = scale * sums;
    const auto answered = out.values<bool>("answered");
    for (Index i = 0; i < sums.rows(); ++i) {
      answered[i] = (sums.row(i).array() != 0).any();
      if (quantize && answered[i]) recalled.row(i) = sums.row(i).unaryExpr([this](double z) { return quantized(z); });
    }
    responses.write(recalled, state, out);
  }

  void explain(State state, Store pictures) const {
    const Index entries = state.get("squares").size();
    const auto recall = [&](const Matrix& keys) { return responses.coded(net(keys, state)); };
    support::put_matrix_of(recall, entries, recall(Matrix::Zero(1, entries)).cols(), pictures);
  }

 private:
  double quantized(double z) const { return z > 0 || (z == 0 && !binary) ? 1 : -1; }

  void take_note(const Batch& batch, double weight, const StateWriter& state) const {
    responses.note_shape(batch, state);
    if (quantize && !responses.classifies() && !support::is_bipolar(batch, responses.array())) {
      throw Error(
          "the quantiser needs bipolar patterns. Set digitize.code=bipolar (with hebb.binary=true for units of 0 "
          "and 1), or hebb.quantize=false");
    }
    auto squares = state.sums("squares", 1, batch.keys().cols());  // the diagonal of A Aᵀ
    RowOf<double> key(squares.cols());
    for (Index i = 0; i < batch.size(); ++i) {
      batch.keys()[i].copy_to(key.data());
      squares += weight * key.cwiseAbs2();
    }
    state.sums("count", 1, 1)(0) += weight * static_cast<double>(batch.size());
  }

  // M x for each row; for labels, with one column a class.
  Matrix net(const Matrix& keys, const State& state) const {
    const Array correlation = state.find(responses.classifies() ? "class_correlation" : "correlation");
    const Batch stored = state.patterns();
    Matrix sums = correlation ? product(keys, View(correlation).t())
                              : product(product(keys, View(stored.keys()).t()), stored.get(responses.array()));
    if (zero_diagonal && responses.kind == "key") {
      sums.array() -= keys.array().rowwise() * state.row<double>("squares").array();
    }
    return sums;
  }
};

}  // namespace engram

ENGRAM_MEMORY(engram::Hebb)
