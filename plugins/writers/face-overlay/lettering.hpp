#pragma once

#include <opencv2/core/mat.hpp>

#include <string>

namespace engram {

// A line of UTF-8 text as 8-bit coverage, `height` pixels high with its margins. OpenCV's own fonts know only ASCII.
cv::Mat lettering(const std::string& font_file, const std::string& text, int height);

}  // namespace engram
