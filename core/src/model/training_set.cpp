#include "model/training_set.hpp"

#include "model/steps.hpp"
#include "system/text.hpp"
#include "system/threads.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace engram::host {
namespace {

// A transform that drops a sample may say why, in the text `drop_reason`.
std::string drop_reason(const Item& item) {
  const Array reason = item.samples.front().find("drop_reason");
  return reason ? std::string(reason.text()) : "the pipeline made no pattern of it.";
}

constexpr Index preview_items = 32;
constexpr Index preview_bytes = Index{256} << 20;

std::size_t calibrating_count(const Stages& stages) {
  std::size_t count = stages.after().size();
  while (count > 0 && stages.after()[count - 1].plugin().learn == nullptr) --count;
  return count;
}

}  // namespace

std::span<Stage> calibrating_stages(ModelData& model) {
  return std::span(model.stages.chain).subspan(model.stages.memory_position + 1, calibrating_count(model.stages));
}

std::vector<std::string> pattern_arrays(const ModelData& model) {
  std::vector<std::string> names;
  for (const Stage& stage : model.stages.after().first(calibrating_count(model.stages)))
    append_new(names, inputs_of(stage));
  std::erase_if(names, [](const std::string& name) { return name == "image" || name == "mask" || name == "path"; });
  append_new(names, inputs_of(model.stages.memory()));
  std::erase(names, "label");
  return names;
}

TrainingSet::TrainingSet(ModelData& model, const Listing& listing, const TrainOptions& options, Use use)
    : model_(model),
      listing_(listing),
      skip_bad_(options.skip_bad),
      use_(use),
      loaders_(model.stages.loader),
      reader_(listing, loaders_, options.progress),
      calls_(model, ENGRAM_PHASE_TRAINING),
      arrays_(pattern_arrays(model)) {
  if (model.keeps_patterns()) has_responses_ = model.patterns.tensor("response") != nullptr;
  if (std::ranges::count(model.stages.memory().schema().names(ENGRAM_PORT_INPUT), "response") > 0)
    has_responses_ = true;
  if (use != Use::patterns) return;
  for (const Stage& stage : model.stages.before()) calls_.prepare(stage);
}

// A stage learns from the first preview in which any sample reaches it.
std::vector<Item> TrainingSet::learn_from_preview() {
  std::vector<Item> items;
  for (Index bytes = 0; std::ssize(items) < preview_items && bytes < preview_bytes;) {
    std::vector<Item> more = reader_.next(nullptr, preview_items - std::ssize(items));
    if (more.empty()) break;
    for (Item& item : more) {
      bytes += item.bytes();
      items.push_back(std::move(item));
    }
  }

  for (const Stage& stage : model_.stages.before()) {
    const std::vector<Store*> samples = samples_of(items);
    if (samples.empty()) return items;
    const engram_call call = calls_(stage);
    if (stage.plugin().learn != nullptr && !stage.prepared) {
      stage.check(stage.plugin().learn(stage.self(), &call, samples.data(), std::ssize(samples)));
    }
    calls_.prepare(stage);
    parallel_for(std::ssize(items), [&](Index i) {
      items[i].attempt([&] { transform({&stage, 1}, calls_, items[i]); });
    });
  }
  if (const std::vector<Store*> samples = samples_of(items); !samples.empty()) {
    model_.key_shape = samples.front()->find("key").shape();
    use_ = Use::patterns;
  }
  for (Item& item : items) item.attempt([&] { keep_only_patterns(item); });
  return items;
}

void TrainingSet::keep_only_patterns(Item& item) const {
  if (!item.answered()) return;
  check_patterns(model_, item);
  for (Store& sample : item.samples) {
    std::erase_if(sample.arrays,
                  [&](const auto& array) { return std::ranges::find(arrays_, array.first) == arrays_.end(); });
  }
}

bool TrainingSet::accept(Item& item) {
  if (use_ == Use::patterns && item.answered()) {
    const bool paired = item.samples.front().tensor("response") != nullptr;
    if (!has_responses_) has_responses_ = paired;
    if (paired && has_responses_ == false) item.error = "it is paired with a response, but the other images are not.";
    if (!paired && has_responses_ == true) item.error = "it has no response. Pair each key with one in a CSV list.";
  }
  if (!item.error.empty()) {
    complaints_.push_back(printable(item.source.text() + ": " + item.error));
    return false;
  }
  if (use_ == Use::ids_only || item.answered()) return true;
  note(item.source.text() + ": left out, since " + drop_reason(item));
  left_out_ = true;
  return false;
}

std::vector<Item> TrainingSet::next() {
  const auto to_patterns = [&](Item& item) {
    if (use_ == Use::ids_only) {
      item.samples.clear();
      return;
    }
    transform(model_.stages.before(), calls_, item);
    keep_only_patterns(item);
  };
  while (true) {
    std::vector<Item> items = use_ == Use::first_training ? learn_from_preview() : reader_.next(to_patterns);
    if (items.empty()) break;
    std::erase_if(items, [&](Item& item) { return !accept(item); });
    good_ += std::ssize(items);
    // Once the job is bound to fail, the rest is read only to name every bad file.
    if (!items.empty() && (skip_bad_ || complaints_.empty())) return items;
  }

  if (!complaints_.empty() && (!skip_bad_ || good_ == 0)) {
    const char* remedy = good_ == 0 ? "" : " Pass --skip-bad to go on without what is named.";
    throw Error(joined(complaints_, "\n") + remedy);
  }
  if (good_ == 0 && left_out_) throw AllLeftOut("every image was left out, so nothing was changed.");
  if (good_ == 0) listing_.refuse_as_empty();
  return {};
}

}  // namespace engram::host
