#include "local_filters.hpp"
#include "whole_image.hpp"

using engram::Batch;
using engram::Index;
using engram::State;
using engram::StateWriter;

struct Novelty {
  static constexpr engram::About about{.name = "novelty",
                                       .summary = "Keeps the part of a pattern that the stored ones do not explain"};
  novelty::Settings settings;
  engram::Projector projector;

  void describe(engram::Schema& schema) {
    schema.option("form", settings.form, "One filter for the whole image, for each position, for all, or for each zone")
        .one_of("image|position|shared|zones");
    schema.option("rings", settings.rings, "Bands of zones along each edge of the grid").between(1, 100).sets_size();
    schema.option("ridge", settings.ridge, "0 projects hard. In mean variances; for the image form, with white as 1")
        .at_least(0);
    schema.option("slack", settings.slack, "Misplacement that the position form forgives, in positions").between(0, 1);
    schema
        .option("golden", settings.golden, "Novelty that the position form expects of good images if it holds only one")
        .at_least(0);
    schema.option("rank", settings.rank, "Remove only this many leading directions; 0 removes all").at_least(0);
    schema.option("center", settings.center, "Project about the mean instead of the origin");
    schema.option("chessboard", settings.chessboard, "A lone image is held out in squares of this side; 0, in halves")
        .at_least(0);
    schema.optional_input("missing", "Positions to leave out");
    schema.pattern("novelty", "What the stored patterns do not explain, signed");
    schema.pattern("map", "The novelty's size at each position");
    projector = {.ridge = settings.ridge, .rank = settings.rank, .center = settings.center};
  }

  // Local filters need only sums. A few patterns are kept all the same: while a set is small, each new image changes
  // what counts as normal a great deal, and with the patterns at hand the threshold can follow.
  engram::Plan plan(Batch first) const {
    if (whole()) return engram::Projector::plan(first);
    constexpr Index kept_bytes = 3'000'000;
    constexpr Index sample_bytes = 100'000'000;
    const Index bytes = first.keys()[0].bytes();
    return {.gather = kept_bytes / bytes, .keep = true, .sample = std::clamp<Index>(sample_bytes / bytes, 64, 1000)};
  }

  void train(Batch all, StateWriter state) const {
    if (whole()) {
      projector.train(all, state);
    } else {
      accumulate(all, 1, state);
      filters(state).finish(state);
    }
  }

  void accumulate(Batch batch, double weight, StateWriter state) const {
    if (whole()) return engram::Projector::accumulate(batch, weight, state);
    const engram::Array keys = batch.keys();
    std::ranges::copy(std::array{keys.height(), keys.width(), keys.channels()}, state.edit<Index>("grid", {3}).begin());
    filters(state).accumulate(batch, weight, state);
  }

  void finish(Batch /*sample*/, StateWriter state) const {
    whole() ? projector.finish(state) : filters(state).finish(state);
  }

  void apply(Batch batch, State state, engram::Outputs out) const {
    whole() ? novelty::answer_whole(projector, batch, state, out) : filters(state).apply(batch, state, out);
  }

  void explain(State state, engram::Store pictures) const {
    whole() ? projector.explain(state, pictures) : filters(state).explain(state, pictures);
  }

 private:
  bool whole() const { return settings.form == "image"; }
  novelty::LocalFilters filters(const State& state) const {
    return {settings, engram::Shape(state.get("grid").values<Index>())};
  }
};

ENGRAM_MEMORY(Novelty)
