// Histograms of gradient direction over a grid of cells.
#pragma once

#include "support/plane.hpp"

namespace engram::support {

// Signed directions, 45° apart, turning from +x towards +y.
constexpr int directions = 8;

// Returns rows x columns x directions square roots of mean strengths, from 0 to about 1. A gradient g has the strength
// |g| / (|g| + contrast), which it shares between its two nearest directions and its four nearest cells.
std::vector<float> orientation_histograms(const Plane& across, const Plane& down, int columns, int rows,
                                          float contrast);

}  // namespace engram::support
