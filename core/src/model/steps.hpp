// Passing items through stages. Training and answering share these steps.
#pragma once

#include "inputs/item.hpp"
#include "model/model_data.hpp"

namespace engram::host {

// Gives an item that is to be answered its `path` and `given_label`.
void name_sample(Item& item);

// Applies transforms in turn, following their forks and drops.
void transform(std::span<const Stage> stages, const Calls& calls, Item& item);

// Throws unless each sample has the key shape that the model was trained on, and the memory's required inputs.
void check_patterns(const ModelData& model, const Item& item);

// Applies the memory to `batch`, and hands each sample its row of the outputs.
void recall(const Stage& memory, const Calls& calls, Store batch, std::span<Store* const> samples);

// The same for the samples of some items. If that fails, only the items at fault do.
void recall_items(const ModelData& model, const Calls& calls, std::span<Item> items);

// The samples of the items that are still being answered.
std::vector<Store*> samples_of(std::span<Item> items);

}  // namespace engram::host
