#pragma once

#include <engram/array.hpp>

#include <memory>
#include <optional>
#include <string>

namespace engram {

// Named results: the answer for one image, or the summary of a job. Cheap to copy; outlives its model.
class Record {
 public:
  struct Data;
  explicit Record(std::shared_ptr<const Data> data) : data_(std::move(data)) {}

  // Empty where the field is null or absent.
  std::optional<std::string> text(const std::string& field) const;
  std::optional<double> number(const std::string& field) const;
  std::optional<bool> flag(const std::string& field) const;
  // An array that a stage made, such as `map` or `reconstruction`; false if absent. Lives as long as the record.
  Array array(const std::string& name) const;
  // All fields, as one line.
  std::string json() const;

  const Data& data() const { return *data_; }

 private:
  std::shared_ptr<const Data> data_;
};

}  // namespace engram
