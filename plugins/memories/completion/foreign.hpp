// Regions of an image that the stored images cannot explain.
#pragma once

#include "gallery.hpp"

namespace engram::completion {

// Records coarse sketches of the stored images.
void learn_sketches(const Gallery& gallery, const Store& state);

// Robust recall of the key's sketch: fit, distrust the cells that fit badly, and fit again. A distrusted region is
// foreign only if part of it is much further off still.
cv::Mat foreign_regions(const Store& state, const cv::Mat& key, const cv::Mat& known_damage);

}  // namespace engram::completion
