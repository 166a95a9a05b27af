#pragma once

#include "recognition.hpp"

namespace engram::completion {

struct Nearest {
  Index row;
  std::vector<Index> rivals;  // the next few, in order
};

// Whether the key's trusted pixels are a blurred, noisy or compressed form of the nearest stored image.
std::optional<Match> degraded_copy(const Gallery& gallery, const cv::Mat& key, const Nearest& nearest,
                                   const cv::Mat& trusted);

}  // namespace engram::completion
