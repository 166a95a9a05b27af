// Reduces the noise or blur of an image that was never stored.
#pragma once

#include "gallery.hpp"

#include <optional>

namespace engram::completion {

// Records how noisy and how sharp the stored images are.
void learn_quality(const Gallery& gallery, const Store& state);

// If the key is noisier or softer than any stored image: degrades some of those in the same way, finds the linear
// filter that best restores them, and returns the key through that filter (float, in grey levels).
std::optional<cv::Mat> wiener_filtered(const Gallery& gallery, const Store& state, const cv::Mat& key);

}  // namespace engram::completion
