// Eigen's view of a View.
#pragma once

#include "numerics/blas.hpp"

#include <engram/numerics.hpp>

namespace engram::host {

// The matrix as it is stored, whether or not the view transposes it.
template <class T = double>
Eigen::Map<MatrixOf<T>, 0, Eigen::OuterStride<>> stored(const View& view) {
  return {blas::data<T>(view), view.raw().rows, view.raw().cols, Eigen::OuterStride<>(view.raw().stride)};
}

constexpr Index tiles_in(Index length, Index tile) { return (length + tile - 1) / tile; }

}  // namespace engram::host
