// The images that a plugin is checked on.
#pragma once

#include "conformance/answers.hpp"

#include <engram/inputs.hpp>

namespace engram::conformance {

struct Specimens {
  std::vector<Image> training;
  std::vector<Image> usual;    // like the training images, so each must be answered
  std::vector<Image> unusual;  // blank, masked or in another pixel type; these may be refused
  std::vector<Image> misshapen;
};

// From a spread of the inputs, or drawn if there are none.
Specimens specimens_of(const Inputs& inputs);

// Keys that no stage should take for granted that it will never meet.
std::vector<host::Tensor> misshapen_keys();

// Decoded as for a run. Of a long listing, only `most` images spread over it.
Items items_of(const Inputs& inputs, Index most);

}  // namespace engram::conformance
