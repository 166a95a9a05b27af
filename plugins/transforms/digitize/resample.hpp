#pragma once

#include <engram/array.hpp>

#include <vector>

namespace engram::digitize {

// The image with `channels` channels at another size, in its own units. Each pixel is the mean of the area it covers
// when shrinking, and is interpolated linearly when enlarging. Every depth takes the same route, so a picture gives
// one result however it was saved, and no image library has to be loaded.
std::vector<float> resample(const Array& image, int height, int width, int channels);

}  // namespace engram::digitize
