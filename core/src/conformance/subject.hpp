// The plugin under test as a stage of a trained model, driven on its own.
#pragma once

#include "conformance/answers.hpp"
#include "conformance/settings.hpp"
#include "system/files.hpp"

#include <engram/model.hpp>

namespace engram::conformance {

class Subject {
 public:
  explicit Subject(Setting setting);
  Subject(const Subject&) = delete;
  Subject& operator=(const Subject&) = delete;
  ~Subject();

  const Setting& setting() const { return setting_; }
  const host::Stage& declared() const { return declared_; }
  bool follows_memory(const Model& model) const;

  // The images as they reach the plugin.
  Items lead_in(const Model& model, const std::vector<Image>& images) const;
  // The items as they leave it. A writer's hold the contents of its files, as `files.NAME`.
  Items answer(const Model& model, Items items, Manner manner) const;
  Model saved_and_loaded(const Model& model) const;

 private:
  std::size_t position(const Model& model) const;
  Items written(const Model& model, Items items, Manner manner) const;

  Setting setting_;
  host::Stage declared_;
  host::fs::path scratch_;
};

}  // namespace engram::conformance
