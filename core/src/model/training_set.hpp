// Reads training images and turns them into patterns, for train, add and forget.
#pragma once

#include "inputs/reader.hpp"
#include "model/model_data.hpp"

namespace engram::host {

// The arrays of a pattern that training needs: the inputs of the memory and of the stages that learn after it.
std::vector<std::string> pattern_arrays(const ModelData& model);

// The stages after the memory, up to the last one that learns.
std::span<Stage> calibrating_stages(ModelData& model);

// The transforms dropped every image.
struct AllLeftOut : Error {
  using Error::Error;
};

class TrainingSet {
 public:
  enum class Use : std::uint8_t {
    first_training,  // the transforms learn from the first images, and the first pattern sets the model's key shape
    patterns,
    ids_only,
  };

  TrainingSet(ModelData& model, const Listing& listing, const TrainOptions& options, Use use);

  // The next good items. Empty at the end, where it throws if there were bad files, unless they may be skipped, or
  // no good ones.
  std::vector<Item> next();

  void recycle(std::vector<Item>& items) { reader_.recycle(items); }
  Index expected_items() const { return reader_.expected_items(); }
  Index good() const { return good_; }
  const std::vector<std::string>& complaints() const { return complaints_; }

 private:
  std::vector<Item> learn_from_preview();
  void keep_only_patterns(Item& item) const;
  bool accept(Item& item);

  ModelData& model_;
  const Listing& listing_;
  bool skip_bad_;
  Use use_;
  Loaders loaders_;
  Reader reader_;
  Calls calls_;
  std::vector<std::string> arrays_;
  std::optional<bool> has_responses_;
  std::vector<std::string> complaints_;
  Index good_ = 0;
  bool left_out_ = false;
};

}  // namespace engram::host
