// Finds the damage in an image that was never stored. It errs towards leaving an image alone.
#pragma once

#include "gallery.hpp"

namespace engram::completion {

// Records what undamaged images are like.
void learn_undamaged(const Gallery& gallery, const Store& state);

// Marks painted patches, a pasted rectangle, foreign regions and scattered wrong pixels.
cv::Mat find_damage(const Gallery& gallery, const Store& state, const cv::Mat& key);

}  // namespace engram::completion
