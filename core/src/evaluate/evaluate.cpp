#include "evaluate/damage.hpp"
#include "evaluate/folds.hpp"
#include "evaluate/judge.hpp"
#include "inputs/reader.hpp"
#include "model/runner.hpp"
#include "model/training.hpp"
#include "system/text.hpp"

#include <engram/evaluate.hpp>

#include <fmt/format.h>

#include <unordered_set>
#include <utility>

namespace engram {
namespace host {
namespace {

enum class Job : std::uint8_t { classification, reconstruction, anomalies };

Job job_of(const Stages& stages, const Inputs& inputs, const EvaluateOptions& options) {
  const bool damaged = !options.damage.empty() || !inputs.mask.empty();
  const bool reconstructs = stages.gives("reconstruction");
  if (stages.gives("nearest") && !(reconstructs && damaged)) return Job::classification;
  if (stages.gives("score") && !(reconstructs && damaged)) return Job::anomalies;
  if (reconstructs) return Job::reconstruction;
  throw Error("this pipeline cannot be evaluated: none of its stages gives `nearest`, `score` or `reconstruction`.");
}

std::unique_ptr<Judge> judge_for(Job job) {
  if (job == Job::classification) return classification_judge();
  return job == Job::anomalies ? anomaly_judge() : reconstruction_judge();
}

// Pools the answers of one model or several.
class Evaluation {
 public:
  Evaluation(Job job, const EvaluateOptions& options)
      : job_(job), options_(options), judge_(judge_for(job)), damage_(options.damage, options.blind) {}

  void answer(const Model& model, const Listing& listing) {
    const ModelData& data = model.data();
    runner_ =
        runner_ ? std::make_unique<Runner>(data, std::move(*runner_)) : std::make_unique<Runner>(data, options_.run);
    model_ = model;
    append_new(runner_->fields, judge_->fields());
    runner_->after_loading = [this, &listing](Item& item) { damage(item, listing); };
    runner_->after_answering = [this, &data](Item& item) { judge_->examine(data, item); };

    const std::unordered_set<Index> trained(data.sources.ids.begin(), data.sources.ids.end());
    // An input with several samples has several records, and counts once.
    std::pair<Index, std::optional<Index>> last{-1, std::nullopt};
    runner_->run(listing, [&](const Item& item, const Record& /*record*/) {
      const std::pair place{item.source.position, item.source.index};
      if (std::exchange(last, place) == place) return;
      if (!item.error.empty()) return fail(item);
      judge_->count(data, item);
      ++images_;
      paired_ = paired_ || !listing[item.source.position].response.empty();
      trained_on_ += trained.contains(item.source.id) ? 1 : 0;
    });
  }

  void fail(const Item& item) {
    note(item.source.text() + ": " + item.error);
    ++failed_;
  }

  Record finish(const Listing& listing, std::optional<int> folds = {}) {
    if (images_ == 0 && failed_ == 0) listing.refuse_as_empty();
    if (images_ == 0) throw Error("every input failed, so there is nothing to evaluate.");
    if (trained_on_ > 0 && job_ != Job::reconstruction) {
      note(fmt::format("the model was trained on {} of these {} images, which flatters the figures.", trained_on_,
                       images_));
    }
    const bool from_files = listing.inputs().images.empty();
    if (job_ == Job::reconstruction && from_files && !paired_ && options_.damage.empty() &&
        listing.inputs().mask.empty())
      note("the images were not damaged first. Pass --damage or --mask to measure how well they are restored.");
    Json summary{{"job", ""}, {"images", images_}, {"failed", failed_}};
    if (folds) summary["folds"] = *folds;
    if (!options_.damage.empty()) summary["damage"] = options_.damage;
    judge_->add_figures(summary);
    runner_->finish(summary);
    return make_record(std::move(summary));
  }

 private:
  void damage(Item& item, const Listing& listing) const {
    Store& sample = item.samples.front();
    if (job_ == Job::reconstruction) {
      const bool paired = static_cast<bool>(sample.find("response"));
      if (!paired && sample.find("mask") && listing.inputs().mask.empty() &&
          listing[item.source.position].image == nullptr) {
        throw Error("it has missing pixels, so its truth is unknown. Pair it with the whole image in a list.");
      }
      sample.set("true_image", *sample.tensor(paired ? "response" : "image"));
    }
    if (job_ == Job::reconstruction || !options_.damage.empty()) damage_.apply(sample);
  }

  Job job_;
  const EvaluateOptions& options_;
  std::unique_ptr<Judge> judge_;
  Damage damage_;
  std::optional<Model> model_;  // outlives the runner that refers to it
  std::unique_ptr<Runner> runner_;
  Index images_ = 0;
  Index trained_on_ = 0;
  Index failed_ = 0;
  bool paired_ = false;
};

// Loaders may supply labels and hold many images in a file, so only reading tells what there is.
std::vector<Source> readable_sources(const Listing& listing, const Stages& stages, Evaluation& evaluation) {
  const Loaders loaders(stages.loader);
  Reader reader(listing, loaders, {});
  const auto discard_pixels = [](Item& item) { item.samples.clear(); };
  std::vector<Source> sources;
  for (auto items = reader.next(discard_pixels); !items.empty(); items = reader.next(discard_pixels)) {
    for (Item& item : items) {
      if (item.error.empty()) {
        sources.push_back(std::move(item.source));
      } else {
        evaluation.fail(item);
      }
    }
  }
  return sources;
}

}  // namespace
}  // namespace host

Record evaluate(const Model& model, const Inputs& inputs, const EvaluateOptions& options) {
  host::Evaluation evaluation(host::job_of(model.data().stages, inputs, options), options);
  const host::Listing listing(inputs, host::Split::test);
  evaluation.answer(model, listing);
  return evaluation.finish(listing);
}

Record cross_validate(const Pipeline& pipeline, const Inputs& inputs, int folds, const EvaluateOptions& options) {
  if (folds < 2) throw Error("cross-validation needs at least 2 folds.");
  const host::Stages stages(pipeline);
  const host::Job job = host::job_of(stages, inputs, options);
  if (job == host::Job::anomalies) {
    throw Error("folds would teach an anomaly detector the defects. Train it on good images, and evaluate that model.");
  }
  host::Evaluation evaluation(job, options);

  Inputs unmasked = inputs;
  unmasked.mask.clear();
  host::Listing training(unmasked, host::Split::all);
  host::Listing held_out(inputs, host::Split::all);
  if (training.size() == 0) training.refuse_as_empty();
  const host::Folds parts(host::readable_sources(training, stages, evaluation), folds);
  for (int fold = 0; fold < folds; ++fold) {
    training.wanted = [&](Index position, Index index) {
      const int part = parts.of(position, index);
      return part >= 0 && part != fold;
    };
    held_out.wanted = [&](Index position, Index index) { return parts.of(position, index) == fold; };
    evaluation.answer(host::train(pipeline, training, {.skip_bad = true, .progress = options.run.progress}), held_out);
  }
  return evaluation.finish(held_out, folds);
}

}  // namespace engram
