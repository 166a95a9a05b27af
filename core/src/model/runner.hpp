// Answers inputs with a trained model, and runs the writers.
#pragma once

#include "inputs/listing.hpp"
#include "model/output_folder.hpp"
#include "model/record_data.hpp"

namespace engram::host {

class Runner {
 public:
  using Receiver = std::function<void(const Item&, const Record&)>;

  Runner(const ModelData& model, RunOptions options);
  // Carries on an earlier run with another model of the same pipeline, so that the writers sum up both.
  Runner(const ModelData& model, Runner&& earlier);

  // Both run on many threads, and an exception fails only that item.
  std::function<void(Item&)> after_loading;    // the item has one sample, whose `key` is still its `image`
  std::function<void(Item&)> after_answering;  // before the writers
  // The arrays that records show: at first, the fields that the stages declare.
  std::vector<std::string> fields;

  // Calls `receive` in input order on this thread, once for each record. Returns the number of images.
  Index run(const Listing& listing, const Receiver& receive);
  // Makes the records of a finished or failed item.
  void deliver(Item& item, const Receiver& receive);
  // Lets the writers sum up.
  void finish(const Json& summary);

 private:
  // The stages after the memory, and the writers.
  void complete(Item& item) const;
  Json record_fields(const Item& item, const Store& sample) const;

  const ModelData& model_;
  RunOptions options_;
  Calls calls_;
  std::unique_ptr<OutputFolder> folder_;
  std::vector<Stage> writers_;
};

}  // namespace engram::host
