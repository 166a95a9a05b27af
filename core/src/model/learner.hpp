// Teaches a model's memory, and then the stages after it.
#pragma once

#include "inputs/item.hpp"
#include "model/record_data.hpp"

#include <unordered_map>

namespace engram::host {

// The items with the smallest ids: a random sample that does not depend on the order of the inputs.
class RandomSample {
 public:
  explicit RandomSample(Index most_patterns) : most_patterns_(most_patterns) {}

  void offer(const Item& item);
  // In the order of the model's sources.
  std::vector<Item> items() const;

 private:
  std::multimap<Index, Item> items_;
  std::optional<Index> first_refused_;
  Index most_patterns_;
  Index patterns_ = 0;
  Index bytes_ = 0;
};

class Learner {
 public:
  explicit Learner(ModelData& model);

  // Makes the item one of the model's sources.
  void enrol(Item& item);
  engram_plan plan(std::span<Item> first, Index expected_patterns);

  // The gathered route. `items` are all the model's sources, in order.
  void train(std::vector<Item> items, const engram_plan& plan);

  // The streaming route. `finish` returns true if the memory wants another pass.
  void accumulate(std::span<Item> items, double weight);
  bool finish(std::vector<Item>& sample);

  // The stages after the memory learn from its held-out answers to the sample.
  void calibrate(std::vector<Item> sample);

  // What the stages reported.
  const Json& findings() const { return findings_; }

 private:
  Store batch_of(std::span<Item> items) const;
  void sort_labels();
  void select_class_rows(const std::vector<Index>& rows);
  void keep_findings(const Calls& calls);

  ModelData& model_;
  Stage& memory_;
  std::unordered_map<std::string, std::int32_t> label_numbers_;
  Json findings_ = Json::object();
};

}  // namespace engram::host
