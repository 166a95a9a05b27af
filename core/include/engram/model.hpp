// The library's main class. Every failure that stops a job is an engram::Error.
#pragma once

#include <engram/inputs.hpp>
#include <engram/pipeline.hpp>
#include <engram/record.hpp>

namespace engram {

struct TrainOptions {
  bool skip_bad = false;  // go on without the images that cannot be read
  Progress progress{};
};

struct RunOptions {
  std::string output_folder{};       // the pipeline's writers run only if this is set
  std::vector<StageSpec> writers{};  // further writers, for this run only
  Progress progress{};
};

// The const functions may be called from many threads at once. A function that fails leaves the model as it was.
class Model {
 public:
  struct Data;
  explicit Model(std::shared_ptr<const Data> data) : data_(std::move(data)) {}

  static Model train(const Pipeline& pipeline, const Inputs& inputs, const TrainOptions& options = {});
  static Model load(const std::string& path);
  // Replaces the file atomically.
  void save(const std::string& path) const;
  // Loads, changes and saves a model, while other updates of the same file wait.
  static Model update(const std::string& path, const std::function<void(Model&)>& change);

  // Records arrive in input order, on the calling thread. An input that fails gets a record with `error`.
  void run(const Inputs& inputs, const std::function<void(const Record&)>& receive,
           const RunOptions& options = {}) const;
  std::vector<Record> run(const Inputs& inputs, const RunOptions& options = {}) const;

  void add(const Inputs& inputs, const TrainOptions& options = {});
  void forget(const Inputs& inputs, const TrainOptions& options = {});
  void forget_labels(const std::vector<std::string>& labels);

  // Changes an adjustable option, named as in Pipeline::set.
  void set(const std::string& setting, const Value& value);

  // With every automatic setting resolved.
  Pipeline pipeline() const;
  std::vector<std::string> labels() const;
  // The names of the fields in this model's records.
  std::vector<std::string> fields() const;
  // What the last train, add or forget did and found.
  Record summary() const;
  // What the model holds. Verifies every checksum.
  Record info() const;
  // Writes pictures of what the memory holds, and returns their paths.
  std::vector<std::string> draw(const std::string& folder) const;
  // The memory's matrix M, as the array `matrix`.
  Record matrix() const;

  const Data& data() const { return *data_; }

 private:
  std::shared_ptr<const Data> data_;
};

// Receives the messages that are not results; by default they go to standard error. Call before any work starts.
void on_note(std::function<void(const std::string&)> receive);

}  // namespace engram
