#pragma once

#include <opencv2/core.hpp>

namespace engram::completion {

// Extends the pinned pixels of a float image smoothly over the others, fading to zero over about `reach` pixels:
// ∇²u = u / reach², solved from coarse to fine.
cv::Mat membrane(const cv::Mat& values, const cv::Mat& pinned, double reach);

}  // namespace engram::completion
