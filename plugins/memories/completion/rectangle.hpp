#pragma once

#include <opencv2/core.hpp>

namespace engram::completion {

// The upright rectangle whose sides are most clearly cuts: straight steps one pixel wide, which photographs seldom
// have. Up to two of its sides may lie on the image's border. Empty if there is none.
cv::Rect pasted_rectangle(const cv::Mat& image);

}  // namespace engram::completion
