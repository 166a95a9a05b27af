// Kohonen's optimal linear associative memory, M = B A⁺: the smallest map with the least squared recall error.
#include "dual.hpp"
#include "partial.hpp"
#include "primal.hpp"
#include "report.hpp"
#include "strangers.hpp"
#include "support/gaps.hpp"

namespace engram::olam {
namespace {

class Olam {
 public:
  static constexpr About about{
      .name = "olam", .summary = "The optimal linear associative memory: names images, or recalls paired ones"};

  void describe(Schema& schema) {
    settings_.describe(schema);
    verdict_.describe_options(schema);
    schema.optional_input("missing", "Entries of the key to leave out");
    if (settings_.classifies()) {
      verdict_.describe_fields(schema);
    } else {
      schema.input("response", "The image to recall for each key, in training");
      schema.pattern("recollection", "The recalled response");
    }
  }

  // Patterns are kept while they are few enough, since a class can then be forgotten by name.
  Plan plan(Batch first) const {
    constexpr Index few = 4000;
    settings_.check();
    Index gather = settings_.form == "linear" ? std::max(few, first.keys().cols()) : few;
    if (settings_.form == "kernel" || settings_.strangers) gather = Plan::everything;
    if (settings_.form == "kernel") require_dual_memory(first.expected_size());
    return {.gather = gather, .keep = true, .sample = 500};
  }

  void train(Batch batch, StateWriter state) {
    if (!settings_.form) settings_.form = "kernel";
    Matrix responses = responses_of(batch, settings_, state);
    std::optional<LeaveOut> leave_out;
    if (settings_.form == "kernel" || (settings_.form == "linear" && batch.size() < batch.keys().cols())) {
      count(batch, 1, state);
      leave_out = fit_dual(batch, responses, settings_, state);
    } else {
      accumulate(batch, 1, state);
      leave_out = fit_primal(gram_.take(), batch, responses, settings_, state);
    }
    judge(leave_out, batch, std::move(responses), state);
  }

  void accumulate(Batch batch, double weight, StateWriter state) {
    if (!settings_.form) settings_.form = "random";
    if (settings_.form == "random" && !state.has("signs")) {
      draw_signs(state.put_matrix<std::int8_t>("signs", settings_.features, batch.keys().cols()));
    }
    add_to_sums(batch, weight, gram_, settings_, state);
    count(batch, weight, state);
  }

  void finish(Batch sample, StateWriter state) {
    Matrix gram = gram_.take();
    pack(gram, state.put<double>("gram", {triangle(gram.rows())}));
    const Matrix responses = sample.size() > 0 ? responses_of(sample, settings_, state) : Matrix();
    judge(fit_primal(std::move(gram), sample, responses, settings_, state), sample, responses, state);
  }

  void prepare(State /*state*/) { latest_.clear(); }

  void apply(Batch batch, State state, Outputs out) const {
    Matrix answers = recall(batch.keys(), state);
    recall_partial_keys(batch, state, answers);
    Matrix scores = scores_of(std::move(answers), settings_, state);
    if (state.held_out()) hold_out(batch, scores);
    if (!settings_.classifies()) {
      out.pattern("recollection", Shape(state.get("response_shape").values<Index>())) = scores.cast<float>();
      return;
    }

    if (!settings_.strangers) return verdict_.write(scores, out);
    const auto border = state.row<double>("border");
    verdict_.write(scores, Border{border(0), border(1)}.confidences(scores), out);
  }

  // Only the linear form has a matrix M over pixels. Each of its rows is the template of one output.
  void explain(State state, Store pictures) const {
    constexpr Index most_entries = 1 << 24;
    const Shape key(state.get("key_shape").values<Index>());
    const Array weights = state.get(state.has("weights") ? "weights" : "dual_weights");
    if (settings_.form != "linear" || key.count() * weights.cols() > most_entries) return;
    const auto m = state.has("weights") ? MatrixOf<float>(map_of<double>(weights).transpose().cast<float>())
                                        : product(View(weights).t(), state.patterns().keys()).cast<float>().eval();
    pictures.put_copy("matrix", Array(m.data(), Type::f32, {m.rows(), m.cols()}));
    if (settings_.classifies() && key.rank() == 3 && (key[2] == 1 || key[2] == 3)) {
      pictures.put_copy("templates", Array(m.data(), Type::f32, key.times(m.rows())));
    }
  }

 private:
  // Notes the shapes and the size of each class.
  void count(const Batch& batch, double weight, const StateWriter& state) const {
    const auto put_shape = [&](const char* name, const Shape& shape) {
      std::ranges::copy(shape.sizes(), state.put<Index>(name, {shape.rank()}).begin());
    };
    put_shape("key_shape", batch.keys().shape().item());
    if (!settings_.classifies()) return put_shape("response_shape", batch.get("response").shape().item());
    auto counts = state.sums("class_counts", state.label_count(), 1);
    for (const std::int32_t label : batch.labels()) counts(label, 0) += weight;
  }

  Matrix recall(const Array& keys, const State& state) const {
    Matrix answers = state.has("weights") ? product(Features(keys, state).array(), state.get("weights"))
                                          : product(similarities(keys, state.patterns().keys(), settings_, state),
                                                    state.get("dual_weights"));
    if (settings_.center) answers.rowwise() += state.row<double>("bias");
    return answers;
  }

  void recall_partial_keys(const Batch& batch, const State& state, Matrix& answers) const {
    const Array keys = batch.keys();
    // A mask that is not on the key's grid belongs to the picture that features were made from.
    if (batch.find("missing").size() * keys.channels() != keys.size()) return;
    for (Index first = 0, end = 0; first < batch.size(); first = end) {
      end = end_of_same_gap(batch, first);
      const auto gap = gap_of(batch, first);
      if (gap.empty()) continue;
      const auto memory =
          latest_.get(gap, [&] { return std::make_shared<PartialMemory>(gap, keys.channels(), settings_, state); });
      const Array alike(keys[first].data(), keys.type(), {end - first, keys.cols()});
      answers.middleRows(first, end - first) = memory->recall(alike, settings_);
    }
  }

  // Tries the memory on its own patterns: each without its image and its copies, and for strangers each without its
  // class.
  void judge(const std::optional<LeaveOut>& leave_out, const Batch& batch, Matrix responses, const StateWriter& state) {
    held_out_rows_.clear();
    if (!leave_out) return;
    held_out_ = scores_of(leave_out->answers(responses, groups_of(batch.ids())), settings_, state);
    for (const Rows& rows : groups_of(batch.sources())) held_out_rows_[batch.sources()[rows[0]]] = rows;
    if (!settings_.classifies()) return;

    const Rows judged = rows_with_company(batch);
    report_leave_one_out(held_out_, judged, batch, state.report());
    if (!settings_.strangers) return;
    const Matrix as_strangers =
        scores_of(leave_out->answers(std::move(responses), groups_of(batch.labels())), settings_, state);
    const Border border = find_border(as_strangers, held_out_, judged);
    state.put("border", Eigen::RowVector2d(border.stranger, border.known));
  }

  void hold_out(const Batch& batch, Matrix& answers) const {
    for (const Rows& rows : groups_of(batch.sources())) {
      const auto found = held_out_rows_.find(batch.sources()[rows[0]]);
      if (found == held_out_rows_.end()) continue;
      for (std::size_t i = 0; i < std::min(rows.size(), found->second.size()); ++i) {
        answers.row(rows[i]) = held_out_.row(found->second[i]);
      }
    }
  }

  Settings settings_;
  support::Verdict verdict_;
  LatestSolver<PartialMemory> latest_;

  // While learning:
  GramSum gram_;
  Matrix held_out_;
  std::map<std::int32_t, Rows> held_out_rows_;  // by source
};

}  // namespace
}  // namespace engram::olam

ENGRAM_MEMORY(engram::olam::Olam)
