#pragma once

#include <engram/sdk/store.hpp>

namespace engram {

// A stage's own arrays, and the surroundings of the call. The arrays are writable only while the stage learns.
class Call : public Store {
 public:
  explicit Call(const engram_call* call) : Store(call->state), call_(call) {}
  const engram_call* call() const { return call_; }

  bool training() const { return call_->phase == ENGRAM_PHASE_TRAINING; }
  // The samples are training patterns: answer each as if its source had not been stored.
  bool held_out() const { return call_->phase == ENGRAM_PHASE_HELD_OUT; }

  int label_count() const { return call_->label_count; }
  std::string_view label_name(int label) const {
    return label >= 0 && label < label_count() ? call_->labels[label] : "";
  }
  // Empty where the model keeps no paths.
  std::string_view source_path(int source) const {
    const char* path = detail::host->source_path(call_, source);
    return path != nullptr ? path : "";
  }

  // While learning: values to show the user. Arrays named "list.column" make a list of rows.
  Store report() const { return Store(call_->report); }

 private:
  const engram_call* call_;
};

}  // namespace engram
