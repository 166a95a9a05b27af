// Resizers round sizes and place pixel centres differently, so a resized copy lies a fraction of a pixel off.
#pragma once

#include <opencv2/core.hpp>

#include <optional>

namespace engram::completion {

// The shift and stretch, of a pixel or so, that lay a stored image on a key's trusted pixels. It maps the key's
// coordinates to the stored image's. None if it would have to be larger.
std::optional<cv::Matx23d> find_nudge(const cv::Mat& stored, const cv::Mat& key, const cv::Mat& trusted);

cv::Mat nudged(const cv::Mat& stored, const cv::Matx23d& nudge);

}  // namespace engram::completion
