#include "model/learner.hpp"

#include "arrays/stack.hpp"
#include "model/steps.hpp"
#include "model/training_set.hpp"
#include "system/text.hpp"
#include "system/threads.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>
#include <unordered_set>
#include <utility>

namespace engram::host {
namespace {

constexpr Index sample_bytes = Index{192} << 20;
constexpr Index usual_sample = 1000;

template <class T, class Get>
Tensor column(std::span<Item> items, Index rows, const Get& get) {
  Tensor values = Tensor::zeros(type_of<T>(), {rows});
  T* next = values.writable<T>();
  for (const Item& item : items) next = std::fill_n(next, item.samples.size(), get(item));
  return values;
}

}  // namespace

void RandomSample::offer(const Item& item) {
  if (first_refused_ && item.source.id >= *first_refused_) return;
  items_.emplace(item.source.id, item);
  patterns_ += std::ssize(item.samples);
  bytes_ += item.bytes();
  while (items_.size() > 1 && (patterns_ > most_patterns_ || bytes_ > sample_bytes)) {
    const auto last = items_.extract(std::prev(items_.end()));
    first_refused_ = last.key();
    patterns_ -= std::ssize(last.mapped().samples);
    bytes_ -= last.mapped().bytes();
  }
}

std::vector<Item> RandomSample::items() const {
  std::vector<Item> items;
  items.reserve(items_.size());
  for (const auto& [id, item] : items_) items.push_back(item);
  std::ranges::sort(items, {}, &Item::ordinal);
  return items;
}

Learner::Learner(ModelData& model) : model_(model), memory_(model.stages.memory()) {
  for (const std::string& label : model.labels) label_numbers_.emplace(label, label_numbers_.size());
}

void Learner::enrol(Item& item) {
  const auto [label, is_new] = label_numbers_.try_emplace(item.source.label, model_.labels.size());
  if (is_new) model_.labels.push_back(label->first);
  item.ordinal = static_cast<std::int32_t>(model_.sources.ids.size());
  model_.sources.ids.push_back(item.source.id);
  model_.sources.labels.push_back(label->second);
}

Store Learner::batch_of(std::span<Item> items) const {
  const std::vector<Store*> samples = samples_of(items);
  if (samples.empty()) return {};
  Store batch = stack(samples, pattern_arrays(model_));
  const Index rows = std::ssize(samples);
  batch.set("label",
            column<std::int32_t>(items, rows, [&](const Item& item) { return model_.sources.labels[item.ordinal]; }));
  batch.set("source", column<std::int32_t>(items, rows, [](const Item& item) { return item.ordinal; }));
  batch.set("id", column<Index>(items, rows, [](const Item& item) { return item.source.id; }));
  return batch;
}

engram_plan Learner::plan(std::span<Item> first, Index expected_patterns) {
  constexpr std::size_t enough_items = 32;
  constexpr Index everything = std::numeric_limits<Index>::max();
  engram_plan plan{sizeof plan, 0, everything, usual_sample};
  const engram_plugin& plugin = memory_.plugin();
  if (plugin.plan != nullptr) {
    Store batch = batch_of(first.first(std::min(first.size(), enough_items)));
    batch.set_copy("expected", {&expected_patterns, Type::i64, {}});
    memory_.check(plugin.plan(memory_.self(), &batch, &plan));
  }
  if (plugin.train == nullptr) plan.gather = 0;
  if (plugin.accumulate == nullptr) plan.gather = everything;
  return plan;
}

void Learner::select_class_rows(const std::vector<Index>& rows) {
  for (auto& [name, tensor] : memory_.state.arrays) {
    if (!name.starts_with("class_")) continue;
    std::vector<Index> held = rows;
    std::ranges::replace_if(
        held, [count = tensor.view.rows()](Index row) { return row >= count; }, -1);
    tensor = select_rows(tensor.checked(), held);
  }
}

// Labels end up sorted, with none that has no image, so that a model does not depend on the order of its updates.
void Learner::sort_labels() {
  std::vector<Index> order(model_.labels.size(), -1);
  for (const std::int32_t label : model_.sources.labels) order[label] = label;
  std::erase(order, -1);
  std::ranges::sort(order, {}, [&](Index label) -> const std::string& { return model_.labels[label]; });

  std::vector<std::int32_t> renumbered(model_.labels.size());
  std::vector<std::string> labels;
  for (const Index old : order) {
    renumbered[old] = static_cast<std::int32_t>(labels.size());
    labels.push_back(model_.labels[old]);
  }
  for (std::int32_t& label : model_.sources.labels) label = renumbered[label];
  model_.labels = labels;
  select_class_rows(order);
}

void Learner::keep_findings(const Calls& calls) { findings_.update(store_json(calls.report, model_)); }

void Learner::train(std::vector<Item> items, const engram_plan& plan) {
  Store previous = std::exchange(memory_.state, {});
  sort_labels();
  for (const Item& item : items) model_.sources.paths[item.ordinal] = item.source.text();
  Store all = batch_of(items);

  const Calls calls(model_, ENGRAM_PHASE_TRAINING);
  if (model_.keeps_patterns()) {
    std::vector<Index> rows;
    for (const Item& item : items) {
      for (Index i = 0; i < std::ssize(item.samples); ++i) rows.push_back(item.old_row < 0 ? -1 : item.old_row + i);
    }
    calls.previous = std::move(previous);
    calls.previous.set_copy("rows", {rows.data(), Type::i64, {std::ssize(rows)}});
  }
  RandomSample sample(plan.sample);
  if (!calibrating_stages(model_).empty()) std::ranges::for_each(items, [&](const Item& item) { sample.offer(item); });
  items = {};

  model_.patterns = plan.keep != 0 ? all : Store();
  const engram_call call = calls(memory_);
  memory_.check(memory_.plugin().train(memory_.self(), &call, &all));
  memory_.state.settle();
  keep_findings(calls);
  calibrate(sample.items());
}

void Learner::accumulate(std::span<Item> items, double weight) {
  std::vector<Index> rows(model_.labels.size());
  std::iota(rows.begin(), rows.end(), 0);
  select_class_rows(rows);

  Store batch = batch_of(items);
  const Calls calls(model_, ENGRAM_PHASE_TRAINING);
  const engram_call call = calls(memory_);
  memory_.check(memory_.plugin().accumulate(memory_.self(), &call, &batch, weight));
  memory_.state.settle();
  keep_findings(calls);
}

bool Learner::finish(std::vector<Item>& sample) {
  sort_labels();
  for (const Item& item : sample) model_.sources.paths[item.ordinal] = item.source.text();
  Store batch = batch_of(sample);
  const Calls calls(model_, ENGRAM_PHASE_TRAINING);
  const engram_call call = calls(memory_);
  std::int32_t another_pass = 0;
  memory_.check(memory_.plugin().finish(memory_.self(), &call, &batch, &another_pass));
  memory_.state.settle();
  keep_findings(calls);
  return another_pass != 0;
}

void Learner::calibrate(std::vector<Item> sample) {
  const std::span<Stage> stages = calibrating_stages(model_);
  if (stages.empty()) return;
  const Calls calls(model_, ENGRAM_PHASE_HELD_OUT);
  // A picture is held out only if its copies are too. So it is asked about once, and `copies` says how many there are.
  std::unordered_set<Index> seen;
  std::erase_if(sample, [&](const Item& item) { return !seen.insert(item.source.id).second; });
  std::unordered_map<Index, std::int32_t> copies;
  for (const Index id : model_.sources.ids) {
    if (seen.contains(id)) ++copies[id];
  }
  Store batch = batch_of(sample);
  std::vector<Store*> samples = samples_of(sample);
  batch.set("copies", column<std::int32_t>(sample, std::ssize(samples),
                                           [&](const Item& item) { return copies[item.source.id]; }));
  for (Index row = 0; row < std::ssize(samples); ++row) take_row(batch, row, *samples[row]);
  calls.prepare(memory_);
  recall(memory_, calls, batch, samples);

  for (Stage& stage : stages) {
    if (stage.plugin().learn != nullptr) {
      stage.state = {};
      samples = samples_of(sample);
      const engram_call call = calls(stage);
      stage.check(stage.plugin().learn(stage.self(), &call, samples.data(), std::ssize(samples)));
    }
    if (&stage == &stages.back()) break;
    calls.prepare(stage);
    parallel_for(std::ssize(sample), [&](Index i) { transform({&stage, 1}, calls, sample[i]); });
  }
  keep_findings(calls);
}

}  // namespace engram::host
