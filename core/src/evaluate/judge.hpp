// Compares the answers of one kind of job with the truth.
#pragma once

#include "model/record_data.hpp"

namespace engram::host {

class Judge {
 public:
  virtual ~Judge() = default;

  // The arrays that `examine` adds to the records.
  virtual std::vector<std::string> fields() const = 0;
  // On many threads: puts the truth beside the answer. An exception fails that input.
  virtual void examine(const ModelData& model, Item& item) const = 0;
  // On one thread, once for each input that did not fail.
  virtual void count(const ModelData& model, const Item& item) = 0;
  virtual void add_figures(Json& summary) const = 0;
};

std::unique_ptr<Judge> classification_judge();
std::unique_ptr<Judge> reconstruction_judge();
std::unique_ptr<Judge> anomaly_judge();

// Null where the figure is undefined (NaN).
inline Json figure(double value) { return std::isfinite(value) ? Json(value) : Json(); }
inline Json share(Index part, Index whole) {
  return whole > 0 ? Json(static_cast<double>(part) / static_cast<double>(whole)) : Json();
}

// NaN if the sample has no such array.
inline double number_in(const Store& sample, std::string_view name) {
  const Array array = sample.find(name);
  return array.size() > 0 ? array.number() : std::nan("");
}

template <class T>
void set_value(Store& sample, std::string_view name, T value) {
  sample.set_copy(name, Array(&value, type_of<T>(), {}));
}

inline const std::string& true_label(const Item& item) {
  if (item.source.label.empty()) throw Error("it has no label. Give it one, or put it in a folder named after it.");
  return item.source.label;
}

}  // namespace engram::host
