#include "local_filters.hpp"

#include <cmath>

namespace novelty {

using engram::MatrixOf;
using engram::State;
using engram::View;

namespace {

// Variance below this share of the vectors' energy is rounding error in the sums.
constexpr double rounding = 1e-11;
// Vectors converted to f64 at a time.
constexpr Index chunk_vectors = 4096;

}  // namespace

// The two outputs, written a set of cells at a time.
class LocalFilters::Answers {
 public:
  Answers(const engram::Outputs& out, const engram::Array& keys, bool hard)
      : novelty_(out.pattern("novelty").data(), keys.size() / keys.channels(), keys.channels()),
        map_(out.pattern("map", {keys.height(), keys.width(), 1}).data()),
        hard_(hard) {}

  void put(const std::vector<Index>& cells, const MatrixOf<float>& centred, const MatrixOf<float>& novelty) {
    for (Index i = 0; i < std::ssize(cells); ++i) {
      novelty_.row(cells[i]) = novelty.row(i);
      map_[cells[i]] = std::sqrt(std::max(0.0F, novelty.row(i).dot((hard_ ? novelty : centred).row(i))));
    }
  }
  void fill_map(float value) { std::fill_n(map_, novelty_.rows(), value); }
  float& map(Index cell) { return map_[cell]; }
  auto novelty(Index cell) { return novelty_.row(cell); }

 private:
  engram::MapOf<float> novelty_;
  float* map_;
  bool hard_;
};

LocalFilters::LocalFilters(const Settings& settings, const engram::Shape& grid)
    : settings_(settings),
      height_(static_cast<int>(grid[0])),
      width_(static_cast<int>(grid[1])),
      channels_(grid[2]),
      zones_(zones_of(settings.form, settings.rings, height_, width_)) {}

Moments LocalFilters::stored(const State& state, Index zone) const {
  return Moments::unpack(state.matrix<double>("moments").row(zone).data(), channels_);
}

Moments LocalFilters::pooled(const State& state) const {
  const auto moments = state.matrix<double>("moments");
  Row total = Row::Zero(moments.cols());
  for (Index zone = 0; zone < moments.rows(); ++zone) total += moments.row(zone);
  return Moments::unpack(total.data(), channels_);
}

// A zone that has seen little leans on the whole grid, which counts as one image per channel. Neighbouring vectors are
// alike, so an image is worth about √area of them.
Moments LocalFilters::steadied(Moments own, const Moments& pool, const Zone& zone) const {
  if (settings_.form == "zones" && !pool.empty()) {
    own.sums += pool.sums * (static_cast<double>(channels_) * std::sqrt(zone.area()) / pool.count());
  }
  return own;
}

Row LocalFilters::origin(const Moments& moments) const {
  return settings_.center ? moments.mean() : Row(Row::Zero(channels_));
}

Matrix LocalFilters::filter(const Matrix& covariance, double lambda) const {
  const Matrix whitener = engram::whiten(covariance, lambda, settings_.rank);
  return Matrix::Identity(channels_, channels_) - engram::solve_whitened(whitener, covariance);
}

void LocalFilters::accumulate(const engram::Batch& batch, double weight, const engram::StateWriter& state) const {
  const Index packed = Moments::packed_size(channels_);
  if (!state.has("moments")) engram::require_memory(16.0 * static_cast<double>(std::ssize(zones_) * packed));
  auto moments = state.sums("moments", std::ssize(zones_), packed);
  const Cells cells(batch);
  const Index count = batch.size();
  engram::parallel_for(std::ssize(zones_), [&](Index zone) {
    const Index step = std::max<Index>(1, chunk_vectors / zones_[zone].area());
    for (Index first = 0; first < count; first += step) {
      const auto which = cells.in(zones_[zone], first, std::min(count, first + step));
      Moments::of(cells.vectors(which)).add_to(moments.row(zone).data(), weight);
    }
  });
}

void LocalFilters::finish(const engram::StateWriter& state) const {
  const Moments pool = pooled(state);
  if (pool.empty()) throw engram::Error("the masks hide all of every image, so there is nothing to learn from");
  double scatter = 0;
  for (Index zone = 0; zone < std::ssize(zones_); ++zone) {
    const Moments moments = stored(state, zone);
    if (!moments.empty()) scatter += moments.energy() - moments.count() * origin(moments).squaredNorm();
  }
  const double entries = pool.count() * static_cast<double>(channels_);
  const double least = rounding * std::max(pool.energy() / entries, rounding);
  const double lambda = std::max(settings_.ridge * scatter / entries, least);
  state.put_value("lambda", lambda);
  state.put_value("varies", scatter / entries > least);

  // A zone that was always masked keeps a filter of zeros, and finds nothing.
  auto means = state.put_matrix<float>("mean", std::ssize(zones_), channels_);
  auto filters = state.put_matrix<float>("filter", std::ssize(zones_) * channels_, channels_);
  engram::parallel_for(std::ssize(zones_), [&](Index zone) {
    const Moments moments = steadied(stored(state, zone), pool, zones_[zone]);
    if (moments.empty()) return;
    const Row mean = origin(moments);
    means.row(zone) = mean.cast<float>();
    filters.middleRows(zone * channels_, channels_) = filter(moments.covariance(mean), lambda).cast<float>();
  });
  if (settings_.form == "position") put_steepness(state);
}

// How far the mean moves from each position to its most different neighbour.
void LocalFilters::put_steepness(const engram::StateWriter& state) const {
  const auto means = state.matrix("mean");
  const auto counts = state.matrix<double>("moments").rightCols(1);
  const auto steepness = state.put<float>("steepness", {height_, width_});
  const auto compare = [&](Index a, Index b) {
    if (std::min(counts(a, 0), counts(b, 0)) < 0.5) return;
    const float distance = (means.row(a) - means.row(b)).norm();
    for (const Index position : {a, b}) steepness[position] = std::max(steepness[position], distance);
  };
  for (Index position = 0; position < means.rows(); ++position) {
    if (position % width_ > 0) compare(position, position - 1);
    if (position >= width_) compare(position, position - width_);
  }
}

void LocalFilters::apply(const engram::Batch& batch, const State& state, const engram::Outputs& out) const {
  const Cells cells(batch);
  Answers answers(out, cells.keys(), settings_.ridge == 0);
  const bool by_position = settings_.form == "position";
  if (state.held_out() && by_position && state.get("varies").number() == 0) {
    // A golden image has no others to be measured against.
    return answers.fill_map(static_cast<float>(settings_.golden));
  }
  state.held_out() ? answer_held_out(cells, batch, state, answers) : answer(cells, state, answers);
  if (by_position && settings_.slack > 0) forgive_misplacement(cells, state, answers);
}

void LocalFilters::answer_held_out(const Cells& cells, const engram::Batch& batch, const State& state,
                                   Answers& answers) const {
  const auto sources = batch.sources();
  const auto copies = batch.get("copies").values<std::int32_t>();
  std::vector<Index> starts;
  for (Index i = 0; i < std::ssize(sources); ++i) {
    if (i == 0 || sources[i] != sources[i - 1]) starts.push_back(i);
  }
  starts.push_back(std::ssize(sources));

  if (settings_.form == "position" && settings_.ridge > 0 && settings_.rank == 0 && starts.size() > sources.size()) {
    leave_one_out(cells, copies, state, answers);
  } else {
    engram::parallel_for(std::ssize(starts) - 1, [&](Index i) {
      leave_out(cells, starts[i], starts[i + 1], copies[starts[i]], state, answers);
    });
  }
}

void LocalFilters::answer(const Cells& cells, const State& state, Answers& answers) const {
  const auto means = state.matrix("mean");
  const View filters = state.matrix("filter");
  for (Index zone = 0; zone < std::ssize(zones_); ++zone) {
    const auto which = cells.in(zones_[zone], 0, cells.keys().rows());
    if (which.empty()) continue;
    MatrixOf<float> centred = cells.vectors<float>(which);
    centred.rowwise() -= means.row(zone);
    answers.put(which, centred, engram::product<float>(centred, filters.middle_rows(zone * channels_, channels_)));
  }
}

// What the filter of these moments would answer.
void LocalFilters::answer_from(const Moments& moments, double lambda, const Cells& cells,
                               const std::vector<Index>& which, Answers& answers) const {
  if (moments.empty() || which.empty()) return;
  const Row mean = origin(moments);
  Matrix centred = cells.vectors(which);
  centred.rowwise() -= mean;
  // x F without forming F: most zones have fewer positions than channels.
  const Matrix covariance = moments.covariance(mean);
  const Matrix solved = engram::solve_whitened(engram::whiten(covariance, lambda, settings_.rank), View(centred).t());
  const Matrix novelty = centred - engram::product(View(solved).t(), covariance);
  answers.put(which, centred.cast<float>(), novelty.cast<float>());
}

// Sherman-Morrison. Without the k copies of one of its n vectors, a position sees that vector c = n / (n − k) times as
// far from the mean, and the filter passes 1 / (1 − c h) times as much of it, where h = k map² / (n λ) is their
// leverage.
void LocalFilters::leave_one_out(const Cells& cells, std::span<const std::int32_t> copies, const State& state,
                                 Answers& answers) const {
  answer(cells, state, answers);
  const double lambda = state.get("lambda").number();
  const auto counts = state.matrix<double>("moments").rightCols(1);
  for (Index zone = 0; zone < std::ssize(zones_); ++zone) {
    const double n = counts(zone, 0);
    for (const Index cell : cells.in(zones_[zone], 0, cells.keys().rows())) {
      const double k = copies[cell / (Index{height_} * width_)];
      if (n - k < 0.5) continue;
      const double c = settings_.center ? n / (n - k) : 1;
      const double leverage = k * std::pow(answers.map(cell), 2) / (n * lambda);
      const double gain = 1 / std::max(1 - c * leverage, 1e-7);
      answers.novelty(cell) *= static_cast<float>(c * gain);
      answers.map(cell) *= static_cast<float>(c * std::sqrt(gain));
    }
  }
}

// Answers patterns first to last - 1 from the sums less their own and their copies'.
void LocalFilters::leave_out(const Cells& cells, Index first, Index last, double copies, const State& state,
                             Answers& answers) const {
  const double lambda = state.get("lambda").number();
  const auto moments_in = [&](const Zone& zone) { return Moments::of(cells.vectors(cells.in(zone, first, last))); };
  Moments others = pooled(state);
  others.sums -= copies * moments_in({0, height_, 0, width_}).sums;

  if (others.empty()) {
    if (settings_.form == "position") return;
    // A lone image is cut in two, and each part answers for the other. Halves show how far a surface varies; an
    // object's halves have nothing in common, so it is cut like a chessboard.
    const auto colour_of = [&, square = settings_.chessboard](Index y, Index x) {
      return square > 0 ? (y / square + x / square) % 2 : static_cast<Index>(y >= height_ / 2);
    };
    std::array<std::vector<Index>, 2> colours;
    for (const Index cell : cells.in({0, height_, 0, width_}, first, last)) {
      colours.at(colour_of(cell / width_ % height_, cell % width_)).push_back(cell);
    }
    answer_from(Moments::of(cells.vectors(colours[0])), lambda, cells, colours[1], answers);
    answer_from(Moments::of(cells.vectors(colours[1])), lambda, cells, colours[0], answers);
    return;
  }
  if (zones_.size() == 1) return answer_from(others, lambda, cells, cells.in(zones_[0], first, last), answers);
  for (Index zone = 0; zone < std::ssize(zones_); ++zone) {
    Moments rest = stored(state, zone);
    rest.sums -= copies * moments_in(zones_[zone]).sums;
    answer_from(steadied(std::move(rest), others, zones_[zone]), lambda, cells, cells.in(zones_[zone], first, last),
                answers);
  }
}

// Alignment and resampling are never exact, and at a sharp edge that alone would look novel. So the map loses the
// energy that a misplacement by `slack` would give it.
void LocalFilters::forgive_misplacement(const Cells& cells, const State& state, Answers& answers) const {
  const auto steepness = state.row("steepness");
  for (Index cell = 0; cell < cells.keys().rows() * steepness.size(); ++cell) {
    const float forgiven = static_cast<float>(settings_.slack) * steepness[cell % steepness.size()];
    float& map = answers.map(cell);
    map = std::sqrt(std::max(0.0F, map * map - forgiven * forgiven));
  }
}

// The mean of each feature, and how much good images vary, at each position.
void LocalFilters::explain(const State& state, const engram::Store& pictures) const {
  const auto means = pictures.put<float>("mean", {channels_, height_, width_, 1});
  const auto spread = pictures.put<float>("spread", {1, height_, width_, 1});
  for (Index i = 0; i < std::ssize(zones_); ++i) {
    const Moments moments = stored(state, i);
    if (moments.empty()) continue;
    const Row mean = moments.mean();
    const double deviation = std::sqrt(std::max(0.0, moments.covariance(mean).trace()));
    for (Index y = zones_[i].top; y < zones_[i].bottom; ++y) {
      for (Index x = zones_[i].left; x < zones_[i].right; ++x) {
        spread[y * width_ + x] = static_cast<float>(deviation);
        for (Index c = 0; c < channels_; ++c) means[(c * height_ + y) * width_ + x] = static_cast<float>(mean[c]);
      }
    }
  }
  if (const float most = std::ranges::max(spread); most > 0) {
    for (float& value : spread) value /= most;
  }
}

}  // namespace novelty
