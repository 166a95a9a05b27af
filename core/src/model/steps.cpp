#include "model/steps.hpp"

#include "arrays/stack.hpp"
#include "system/threads.hpp"

#include <fmt/format.h>

#include <utility>

namespace engram::host {
namespace {

void add_with_forks(Store&& sample, std::vector<Store>& samples) {
  const auto forks = std::exchange(sample.forks, {});
  sample.settle();
  if (!sample.dropped) samples.push_back(std::move(sample));
  for (const auto& fork : forks) add_with_forks(std::move(*fork), samples);
}

}  // namespace

void name_sample(Item& item) {
  item.samples.front().set_text("path", item.source.path);
  item.samples.front().set_text("given_label", item.source.label);
}

void transform(std::span<const Stage> stages, const Calls& calls, Item& item) {
  for (const Stage& stage : stages) {
    if (!item.answered()) return;
    const engram_call call = calls(stage);
    bool regrouped = false;
    for (Store& sample : item.samples) {
      stage.check(stage.plugin().transform(stage.self(), &call, &sample));
      sample.settle();
      regrouped = regrouped || sample.dropped || !sample.forks.empty();
    }
    if (!regrouped) continue;

    Store remains{item.samples.front().arrays, {}, {}, true};
    for (Store& sample : std::exchange(item.samples, {})) add_with_forks(std::move(sample), item.samples);
    if (item.samples.empty()) item.samples.push_back(std::move(remains));
  }
}

void check_patterns(const ModelData& model, const Item& item) {
  const Stage& memory = model.stages.memory();
  for (const Store& sample : item.samples) {
    if (const Shape shape = sample.find("key").shape(); shape != model.key_shape) {
      throw Error(
          fmt::format("its pattern is {} but the model's are {}. The pipeline needs a stage that gives them one size.",
                      shape.text(), model.key_shape.text()));
    }
    for (const Port& port : memory.schema().ports) {
      if (port.kind != ENGRAM_PORT_INPUT || port.name == "label" || port.name == "response" || sample.find(port.name))
        continue;
      throw Error(fmt::format("it has no {}, which {} needs.", port.name, memory.name()));
    }
  }
}

void recall(const Stage& memory, const Calls& calls, Store batch, std::span<Store* const> samples) {
  if (samples.empty()) return;
  Store outputs;
  const engram_call call = calls(memory);
  memory.check(memory.plugin().apply(memory.self(), &call, &batch, &outputs));
  for (const auto& [name, tensor] : outputs.arrays) {
    if (tensor.view.shape().rank() > 0 && tensor.view.rows() == std::ssize(samples)) continue;
    throw Error(fmt::format("{}: its output '{}' does not have one row for each pattern.", memory.name(), name));
  }
  for (Index row = 0; row < std::ssize(samples); ++row) take_row(outputs, row, *samples[row]);
}

void recall_items(const ModelData& model, const Calls& calls, std::span<Item> items) {
  const Stage& memory = model.stages.memory();
  std::vector<std::string> inputs = inputs_of(memory);
  std::erase(inputs, "response");
  const auto recall_together = [&](std::span<Item> some) {
    const std::vector<Store*> samples = samples_of(some);
    recall(memory, calls, stack(samples, inputs), samples);
  };
  try {
    recall_together(items);
  } catch (const Error&) {
    // One at a time, so that only the inputs at fault fail.
    model.refuse_if_damaged();
    parallel_for(std::ssize(items), [&](Index i) { items[i].attempt([&] { recall_together(items.subspan(i, 1)); }); });
  }
}

std::vector<Store*> samples_of(std::span<Item> items) {
  std::vector<Store*> samples;
  for (Item& item : items) {
    if (!item.answered()) continue;
    for (Store& sample : item.samples) samples.push_back(&sample);
  }
  return samples;
}

}  // namespace engram::host
