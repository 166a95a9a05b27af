// The adaptive linear combiner: M starts at zero and descends the squared recall error, towards the OLAM.
// It never leaves the span of the keys, so the work is done in their principal axes, where R = A Aᵀ / p is diagonal.
#include "support/associator.hpp"

namespace engram {
namespace {

// The eigenvectors of R whose eigenvalues are not zero.
Spectrum principal_axes(const View& keys) {
  const bool dual = keys.rows() < keys.cols();
  Spectrum axes = eigenvectors(gram(dual ? keys : keys.t()), keys.rows());
  if (axes.values(0) <= 0) throw Error("every key is zero, so there is nothing to learn from");
  const Index rank = (axes.values.array() > 1e-12 * axes.values(0)).count();
  axes = {axes.values.head(rank) / keys.rows(), axes.vectors.topRows(rank)};
  if (dual) axes.vectors = product(axes.vectors, keys).rowwise().normalized();
  return axes;
}

// 0, 1, 10, 100, ..., last.
std::vector<Index> checkpoints(Index last) {
  std::vector<Index> epochs{0};
  for (Index epoch = 1; epoch < last; epoch *= 10) epochs.push_back(epoch);
  epochs.push_back(last);
  return epochs;
}

}  // namespace

struct Lms {
  static constexpr About about{.name = "lms", .summary = "The adaptive linear combiner: learns by gradient descent"};
  support::Responses responses{.kind = "tags"};
  bool online = false;
  double rate = 1;
  std::optional<int> epochs;

  void describe(Schema& schema) {
    responses.describe(schema);
    schema.option("online", online, "Correct M after each pattern (Widrow and Hoff), not after each pass");
    schema.option("rate", rate, "The step, in units of 1 / the largest eigenvalue, or online 1 / the largest |key|²")
        .between(0.000001, 1.999);
    schema.option("epochs", epochs, "Passes over the patterns; automatically a million, or online 1000 at most")
        .between(1, 1e9);
  }

  static Plan plan(Batch /*first*/) { return {.keep = true}; }

  void train(Batch all, StateWriter state) {
    responses.note_shape(all, state);
    if (!epochs) epochs = online ? std::clamp<Index>(500'000 / all.size(), 10, 1000) : 1'000'000;
    const Spectrum axes = principal_axes(all.keys());
    require_memory(8.0 * static_cast<double>(all.size() * axes.values.size()));
    const Matrix keys = product(all.keys(), View(axes.vectors).t());
    const Matrix wanted = responses.classifies() ? responses.coded(support::one_hot(all.labels(), state.label_count()))
                                                 : all.matrix<double>(responses.array());

    const std::vector<Index> stops = checkpoints(epochs.value_or(1));
    std::ranges::copy(stops, state.report().put<Index>("learning_curve.epoch", {std::ssize(stops)}).begin());
    const auto errors = state.report().put<double>("learning_curve.mean_squared_error", {std::ssize(stops)});
    Matrix weights = Matrix::Zero(keys.cols(), wanted.cols());
    for (std::size_t i = 0; i < stops.size(); ++i) {
      if (i > 0 && online) descend_online(weights, keys, wanted, order_of(all), stops[i - 1], stops[i]);
      if (i > 0 && !online) weights = descended(keys, wanted, axes.values, stops[i]);
      errors[i] = (product(keys, weights) - wanted).squaredNorm() / static_cast<double>(wanted.size());
    }

    if (weights.cols() <= weights.rows()) {
      state.put("weights", product(View(axes.vectors).t(), weights));
    } else {  // large responses: the two factors are smaller than M
      state.put("axes", axes.vectors);
      state.put("weights", weights);
    }
  }

  void apply(Batch batch, State state, Outputs out) const {
    responses.write(recall(support::known_entries(batch), state), state, out);
  }

  static void explain(State state, Store pictures) {
    support::put_matrix_of([&](const Matrix& keys) { return recall(keys, state); }, state.patterns().keys().cols(),
                           state.get("weights").cols(), pictures);
  }

 private:
  static Matrix recall(const Matrix& keys, const State& state) {
    const Array axes = state.find("axes");
    return product(axes ? product(keys, View(axes).t()) : keys, state.get("weights"));
  }

  // t steps of m ← m + α (b - λ m) from zero sum to m = (1 - (1 - α λ)^t) b / λ, so any number of epochs is free.
  Matrix descended(const Matrix& keys, const Matrix& wanted, const RowOf<double>& eigenvalues, Index epoch) const {
    const Eigen::ArrayXd lambda = eigenvalues.transpose();
    const Eigen::ArrayXd gain = (1 - (1 - rate * lambda / lambda(0)).pow(static_cast<double>(epoch))) / lambda;
    return product(View(keys).t(), wanted).array().colwise() * (gain / static_cast<double>(keys.rows()));
  }

  // m ← m + α (y - mᵀ a) a. Dependent keys may ask for what no M gives; the step then shrinks, so that M settles.
  void descend_online(Matrix& weights, const Matrix& keys, const Matrix& wanted, const std::vector<Index>& order,
                      Index from, Index to) const {
    const double first_step = rate / keys.rowwise().squaredNorm().maxCoeff();
    const double decay = keys.rows() > keys.cols() ? 1 / std::sqrt(epochs.value_or(1)) : 0;
    RowOf<double> correction(wanted.cols());
    for (Index epoch = from; epoch < to; ++epoch) {
      const double step = first_step / (1 + decay * static_cast<double>(epoch));
      for (const Index row : order) {
        correction.noalias() = keys.row(row) * weights;
        correction = step * (wanted.row(row) - correction);
        weights.noalias() += keys.row(row).transpose() * correction;
      }
    }
  }

  // By the images' hashes: a shuffle that `add` and `forget` reproduce.
  static std::vector<Index> order_of(const Batch& all) {
    std::vector<Index> order(all.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {},
                      [ids = all.ids(), labels = all.labels()](Index row) { return std::pair(ids[row], labels[row]); });
    return order;
  }
};

}  // namespace engram

ENGRAM_MEMORY(engram::Lms)
