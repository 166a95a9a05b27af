#pragma once

#include "arrays/store.hpp"

#include <optional>

namespace engram::host {

// Where an image came from.
struct Source {
  std::string path;
  std::string name;            // the path below the folder that was given
  std::optional<Index> index;  // its place in a file that holds many
  std::string label;
  Index position = 0;  // of its entry in the listing
  Index id = 0;        // a hash of its pixels
  Index images_in_file = 1;

  // The path, with the index if there is one.
  std::string text() const { return index ? path + "[" + std::to_string(*index) + "]" : path; }
};

// One input image and the samples that the stages have made of it.
struct Item {
  Source source;
  std::vector<Store> samples;  // if the stages dropped them all: the first one, with `dropped` set
  std::string error;
  std::int32_t ordinal = -1;  // in training: its place among the model's sources
  Index old_row = -1;         // and, if the model already keeps its patterns, the row of the first

  bool answered() const { return error.empty() && !samples.empty() && !samples.front().dropped; }
  Index bytes() const {
    Index total = 0;
    for (const Store& sample : samples) total += sample.bytes();
    return total;
  }

  // Runs `step`, unless the item has failed already; a failure becomes the item's error.
  template <class Step>
  void attempt(const Step& step) {
    try {
      if (error.empty()) step();
    } catch (const std::bad_alloc&) {
      error = "there is not enough memory for this image.";
    } catch (const std::exception& failure) {
      error = failure.what();
    }
  }
};

}  // namespace engram::host
