#pragma once

#include "recognition.hpp"

namespace engram::completion {

// Whether the key's trusted pixels are a blurred, noisy or compressed form of a stored image.
std::optional<Match> degraded_copy(const Gallery& gallery, const cv::Mat& key, Index row, const cv::Mat& trusted);

}  // namespace engram::completion
