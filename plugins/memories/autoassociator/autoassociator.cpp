#include "support/projector.hpp"

namespace {

using namespace engram;

// Kohonen's optimal autoassociative memory, M = A A⁺. A key with a gap is fitted on its known pixels alone.
struct Autoassociator {
  static constexpr About about{.name = "autoassociator",
                               .summary = "Projects a key on the span of the stored patterns"};

  Projector projector;

  void describe(Schema& schema) {
    projector.describe(schema);
    schema.optional_input("missing", "The key's missing pixels");
    schema.pattern("recollection", "The projection of the key");
    schema.pattern("intact", "Whether the key's own pixels are to be kept outside its gap");
  }

  static Plan plan(Batch first) { return Projector::plan(first); }
  void train(Batch all, StateWriter state) const { projector.train(all, state); }
  static void accumulate(Batch batch, double weight, StateWriter state) { Projector::accumulate(batch, weight, state); }
  void finish(Batch /*sample*/, StateWriter state) const { projector.finish(state); }
  void explain(State state, Store pictures) const { projector.explain(state, pictures); }

  void apply(Batch batch, State state, Outputs out) const {
    out.pattern("recollection") = projector.project(batch, state);
    const auto intact = out.values<bool>("intact");
    for (Index row = 0; row < batch.size(); ++row) intact[row] = !gap_of(batch, row).empty();
  }
};

}  // namespace

ENGRAM_MEMORY(Autoassociator)
