// A pipeline with its plugins opened and their order checked.
#pragma once

#include "host/stage.hpp"

#include <span>

namespace engram::host {

struct Stages {
  // Checks the whole pipeline. The last `unopened_writers` stages are taken on trust, since opening them costs time.
  explicit Stages(const Pipeline& pipeline, std::size_t unopened_writers = 0);

  std::string description;
  std::shared_ptr<Stage> loader;  // if pinned
  std::vector<Stage> chain;       // transforms, the memory, transforms
  std::size_t memory_position = 0;
  std::vector<StageSpec> writers;  // opened by each run that writes

  Stage& memory() { return chain[memory_position]; }
  const Stage& memory() const { return chain[memory_position]; }
  std::span<const Stage> before() const { return std::span(chain).first(memory_position); }
  std::span<const Stage> after() const { return std::span(chain).subspan(memory_position + 1); }

  Pipeline resolved() const;
  // The declared ports of one kind, over the whole chain, each once.
  std::vector<std::string> names(int port_kind) const;
  // Whether the memory or a later stage declares this field or pattern.
  bool gives(const std::string& name) const;
  // " Lower a.b or c.d ...", naming the options that set the size of the job.
  std::string size_remedy() const;
};

// `key` and a stage's declared inputs.
std::vector<std::string> inputs_of(const Stage& stage);

// Appends those of `more` that are not there yet.
void append_new(std::vector<std::string>& names, const std::vector<std::string>& more);

}  // namespace engram::host
