#include "support/projector.hpp"

#include <algorithm>
#include <memory>

namespace engram {
namespace {

constexpr Index kept_entries = Index{1} << 26;
constexpr Index readable_entries = 256;
constexpr double plain_pivot = 1e-8;  // rounding errors cannot pass for a pivot of this share of the diagonal
constexpr int drawn_axes = 16;

bool is_dual(const State& state) { return !state.has("scatter"); }

RowOf<double> sum_of_rows(const View& rows) { return product(RowOf<double>::Ones(rows.rows()).eval(), rows); }

RowOf<double> mean_of(const State& state) {
  if (!is_dual(state)) return state.row<double>("sum") / state.get("count").number();
  const Array patterns = state.patterns().keys();
  return sum_of_rows(patterns) / static_cast<double>(patterns.rows());
}

void put_grid(const Batch& batch, const StateWriter& state) {
  const Shape grid = batch.keys().shape().item();
  std::ranges::copy(grid.sizes(), state.put<Index>("grid", {grid.rank()}).begin());
}

// G -> H G H with H = I - 1 1ᵀ / p: the Gram matrix of the centred patterns. Returns G's column means, the patterns'
// inner products with their mean.
RowOf<double> center_gram(MapOf<double> gram) {
  RowOf<double> means = gram.colwise().mean();
  const RowOf<double> shift = means.array() - means.mean();
  for (Index row = 0; row < gram.rows(); ++row) gram.row(row).array() -= shift.array() + means(row);
  return means;
}

// The dual form: a recall is cᵀ A, with coefficients c = (G + ridge I)⁺ A x.
struct Dual {
  View factor;  // L with L Lᵀ = G + ridge I if the patterns are plainly independent; otherwise whiten(G, ridge, rank)
  bool triangular = false;
  RowOf<double> overlap_with_mean{};  // empty unless centred

  // Works in `gram` (p x p), which then holds the factor.
  static Dual factorise(const View& patterns, MapOf<double> gram, const Projector& rule) {
    Dual dual{gram};
    const auto form_gram = [&] {
      multiply(patterns, patterns.t(), gram);
      if (!rule.center) return;
      // Centring makes 1 a null vector. No centred key has a part along it, so making it the leading eigenvector
      // changes no recall, lets Cholesky's method through, and keeps rounding errors from counting as directions.
      const double fill = gram.diagonal().mean();
      dual.overlap_with_mean = center_gram(gram);
      gram.array() += fill;
    };
    if (rule.rank == 0) {
      form_gram();
      gram.diagonal().array() += rule.ridge;
      const double largest = gram.diagonal().maxCoeff();
      dual.triangular = cholesky(gram) && gram.diagonal().array().square().minCoeff() > plain_pivot * largest;
      if (dual.triangular) return dual;
    }
    form_gram();
    const Index rank =
        whiten_in_place(gram, rule.ridge, rule.rank > 0 && rule.center ? rule.rank + Index{1} : rule.rank);
    dual.factor = dual.factor.middle_rows(0, rank);
    return dual;
  }

  static Dual stored_in(const State& state) {
    Dual dual{state.find("factor"), state.get("triangular").number() != 0};
    if (state.has("overlap_with_mean")) dual.overlap_with_mean = state.row<double>("overlap_with_mean");
    return dual;
  }

  bool centred() const { return overlap_with_mean.size() > 0; }

  // Each row times (G + ridge I)⁺.
  Matrix solve(Matrix rows) const {
    if (factor.rows() == 0) return Matrix::Zero(rows.rows(), rows.cols());
    if (centred()) rows.colwise() -= rows.rowwise().mean().eval();
    if (!triangular) return product(product(rows, factor.t()), factor);
    solve_triangular(factor, View(rows).t());
    solve_triangular(factor.t(), View(rows).t());
    return rows;
  }

  Matrix coefficients(const View& keys, const View& patterns) const {
    Matrix overlaps = product(keys, patterns.t());
    if (!centred()) return solve(std::move(overlaps));
    return solve(overlaps.rowwise() - overlap_with_mean).array() + 1.0 / static_cast<double>(patterns.rows());
  }

  // Refits each row with c_g = 0 for the patterns g of its picture and its copies: c -= c_g (P_gg)⁺ P_g, where P = (G +
  // ridge I)⁺.
  void leave_out(Matrix& coefficients, std::span<const Index> left_out, std::span<const Index> ids) const {
    parallel_for(coefficients.rows(), [&](Index row) {
      std::vector<Index> group;
      for (Index i = 0; i < std::ssize(ids); ++i) {
        if (ids[i] == left_out[row]) group.push_back(i);
      }
      const Index count = std::ssize(group);
      if (count == coefficients.cols()) coefficients.row(row).setZero();
      if (count == 0 || count == coefficients.cols()) return;
      Matrix units = Matrix::Zero(count, coefficients.cols());
      for (Index i = 0; i < count; ++i) units(i, group[i]) = 1;
      const Matrix inverse_rows = solve(std::move(units));
      const Matrix corner = whiten(inverse_rows(Eigen::indexing::all, group));
      if (corner.rows() == 0) return;
      const Matrix own = coefficients.row(row)(group);
      multiply(own, solve_whitened(corner, inverse_rows), coefficients.middleRows(row, 1), -1, 1);
    });
  }
};

// Aᵀ A, about the mean if centred.
Matrix scatter_of(const State& state, bool center) {
  Matrix scatter = state.matrix<double>("scatter");
  if (center) {
    const RowOf<double> mean = mean_of(state);
    const double rounding = 1e-13 * scatter.diagonal().maxCoeff();
    multiply(View(mean).t(), mean, scatter, -state.get("count").number(), 1);
    scatter = (scatter.array().abs() > rounding).select(scatter, 0);
  }
  return scatter;
}

// The primal form: M = (S_kk + ridge I)⁺ S_k maps the entries k of a key to the whole recall.
Matrix primal_matrix(const Matrix& known_scatter, const Matrix& known_rows, const Projector& rule) {
  const Matrix whitener = whiten(known_scatter, rule.ridge, rule.rank);
  if (whitener.rows() == 0) return Matrix::Zero(known_rows.rows(), known_rows.cols());
  return solve_whitened(whitener, known_rows);
}

// mean + (x - known_mean) M
MatrixOf<float> primal_recall(const View& keys, const View& matrix, const RowOf<double>& known_mean,
                              const RowOf<double>& mean) {
  const RowOf<double> offset = mean - product(known_mean, matrix);
  return (product(keys, matrix).rowwise() + offset).cast<float>();
}

RowOf<double> origin_of(const State& state, bool center) {
  return center ? mean_of(state) : RowOf<double>::Zero(state.get("sum").size());
}

// Some columns of an array, in its own element type.
class Columns {
 public:
  Columns(const Array& array, std::span<const Index> columns)
      : bytes_(array.rows() * columns.size() * element_bytes(array.type())),
        view_(bytes_.data(), array.type(), array.rows(), std::ssize(columns), std::ssize(columns)) {
    with_element(array.type(), [&]<class T>(T) {
      parallel_for(array.rows(), [&](Index row) {
        const auto* in = static_cast<const T*>(array[row].data());
        std::ranges::transform(columns, reinterpret_cast<T*>(bytes_.data()) + row * columns.size(),
                               [in](Index column) { return in[column]; });
      });
    });
  }
  const View& view() const { return view_; }

 private:
  std::vector<std::byte> bytes_;
  View view_;
};

// Factorises for the known entries, and returns the function from keys to the recall that best fits those entries.
Projector::Recall recall_despite(std::span<const std::uint8_t> gap, Index channels, const State& state,
                                 const Projector& rule) {
  std::vector<Index> entries;
  for (Index entry = 0; entry < std::ssize(gap) * channels; ++entry) {
    if (gap[entry / channels] == 0) entries.push_back(entry);
  }
  if (is_dual(state)) {
    const Array patterns = state.patterns().keys();
    const auto known = std::make_shared<Columns>(patterns, entries);
    const auto storage = std::make_shared<Matrix>(patterns.rows(), patterns.rows());
    const Dual dual = Dual::factorise(known->view(), {storage->data(), storage->rows(), storage->cols()}, rule);
    return [entries, patterns, known, storage, dual](const Array& keys) {
      return product<float>(dual.coefficients(Columns(keys, entries).view(), known->view()), patterns);
    };
  }
  const Matrix known_rows = scatter_of(state, rule.center)(entries, Eigen::indexing::all);
  return [entries, matrix = primal_matrix(known_rows(Eigen::indexing::all, entries), known_rows, rule),
          origin = origin_of(state, rule.center)](const Array& keys) {
    return primal_recall(Columns(keys, entries).view(), matrix, origin(entries), origin);
  };
}

Matrix leading_axes(const State& state, const Projector& rule) {
  Index count = rule.rank > 0 ? std::min(rule.rank, drawn_axes) : drawn_axes;
  const bool dual = is_dual(state);
  Matrix moments = dual ? gram(state.patterns().keys()) : scatter_of(state, rule.center);
  if (dual && rule.center) center_gram({moments.data(), moments.rows(), moments.cols()});
  const Spectrum spectrum = eigenvectors(std::move(moments), count);
  constexpr double negligible = 1e-10;
  count = (spectrum.values.array() > negligible * std::max(spectrum.values(0), 1.0)).count();
  if (!dual || count == 0) return spectrum.vectors.topRows(count);
  return product(spectrum.vectors.topRows(count), state.patterns().keys()).rowwise().normalized();
}

}  // namespace

void Projector::describe(Schema& schema) {
  schema.option("ridge", ridge, "Added to the Gram matrix's diagonal, with white as 1; damps weak directions")
      .at_least(0);
  schema.option("rank", rank, "Keep only this many leading directions; 0 keeps all").at_least(0);
  schema.option("center", center, "Project about the mean pattern instead of the origin");
}

Plan Projector::plan(Batch first) {
  const Index entries = first.keys().cols();
  return {.gather = std::max(entries, kept_entries / entries), .keep = true};
}

void Projector::train(Batch all, StateWriter state) const {
  const Array patterns = all.keys();
  if (patterns.rows() > patterns.cols()) {
    accumulate(all, 1, state);
    finish(state);
    return;
  }
  latest_gap->clear();
  put_grid(all, state);
  const MapOf<double> factor = state.put_matrix("factor", all.size(), all.size());
  const Dual dual = Dual::factorise(patterns, factor, *this);
  if (dual.factor.rows() < all.size()) state.put("factor", factor.topRows(dual.factor.rows()));
  state.put_value("triangular", dual.triangular);
  if (center) state.put("overlap_with_mean", dual.overlap_with_mean);
}

void Projector::accumulate(Batch batch, double weight, StateWriter state) {
  const View patterns = batch.keys();
  put_grid(batch, state);
  multiply(patterns.t(), patterns, state.sums("scatter", patterns.cols(), patterns.cols()), weight, 1);
  state.sums("sum", 1, patterns.cols()) += weight * sum_of_rows(patterns);
  state.sums("count", 1, 1)(0) += weight * static_cast<double>(patterns.rows());
}

void Projector::finish(StateWriter state) const {
  latest_gap->clear();
  const Matrix scatter = scatter_of(state, center);
  state.put("matrix", primal_matrix(scatter, scatter, *this));
}

MatrixOf<float> Projector::project(const View& keys, State state) const {
  if (is_dual(state)) {
    const Array patterns = state.patterns().keys();
    return product<float>(Dual::stored_in(state).coefficients(keys, patterns), patterns);
  }
  const RowOf<double> origin = origin_of(state, center);
  return primal_recall(keys, state.get("matrix"), origin, origin);
}

MatrixOf<float> Projector::project(Batch batch, State state) const {
  const Array all = batch.keys();
  if (state.held_out() && is_dual(state)) {
    const Batch stored = state.patterns();
    const Dual dual = Dual::stored_in(state);
    Matrix coefficients = dual.coefficients(all, stored.keys());
    dual.leave_out(coefficients, batch.ids(), stored.ids());
    return product<float>(coefficients, stored.keys());
  }
  if (!batch.has("missing")) return project(all, state);
  MatrixOf<float> recalls(all.rows(), all.cols());
  for (Index first = 0, end = 0; first < all.rows(); first = end) {
    end = end_of_same_gap(batch, first);
    const Array keys(all[first].data(), all.type(), all.shape().item().times(end - first));
    const auto gap = gap_of(batch, first);
    const auto factorise = [&] { return std::make_shared<Recall>(recall_despite(gap, keys.channels(), state, *this)); };
    recalls.middleRows(first, end - first) =
        gap.empty() ? project(keys, state) : (*latest_gap->get(gap, factorise))(keys);
  }
  return recalls;
}

void Projector::explain(State state, Store pictures) const {
  const Shape grid(state.get("grid").values<Index>());
  const auto put = [&](const char* name, const Shape& shape, const MatrixOf<float>& values) {
    std::copy_n(values.data(), values.size(), pictures.put<float>(name, shape).begin());
  };
  if (grid.rank() == 3 && (grid[2] == 1 || grid[2] == 3)) {
    put("mean", grid.times(1), mean_of(state).cast<float>());
    const Matrix axes = leading_axes(state, *this);
    if (axes.rows() > 0) put("basis", grid.times(axes.rows()), axes.cast<float>());
  }
  if (const Index n = grid.count(); n <= readable_entries) {
    // The last key is zero. Centring adds its recall to every other.
    const MatrixOf<float> recalls = project(Matrix(Matrix::Identity(n + 1, n)), state);
    put("matrix", {n, n}, recalls.topRows(n).rowwise() - recalls.row(n));
  }
}

}  // namespace engram
