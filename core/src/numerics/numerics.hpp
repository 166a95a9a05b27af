// The host's side of <engram/numerics.hpp>, which gives the equations. Work is cut into tiles that depend only on the
// matrices' sizes, so results are the same on any number of threads.
#pragma once

#include <engram/view.hpp>

namespace engram::host::numerics {

// For a symmetric product, Fill::lower leaves the tiles above the diagonal alone.
enum class Fill : std::uint8_t { all, lower };

void multiply(const View& a, const View& b, const View& c, double alpha, double beta, Fill fill = Fill::all);
bool cholesky(const View& gram);
void solve_triangular(const View& lower, const View& right);
void eigenvectors(const View& gram, const View& vectors, double* values);
Index whiten(const View& gram, double ridge, Index rank);

}  // namespace engram::host::numerics
