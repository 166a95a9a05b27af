// Single-threaded kernels on row-major views: oneDNN for 8-bit and f32 products, OpenBLAS for everything f64.
#pragma once

#include "system/threads.hpp"

#include <engram/view.hpp>

#include <span>

namespace engram::host::blas {

template <class T>
T* data(const View& view) {
  return static_cast<T*>(view.raw().data);
}

// c = alpha a b + beta c, all f32 or all f64.
void gemm(const View& a, const View& b, const View& c, double alpha, double beta);

// Without VNNI, oneDNN's 8-bit product saturates at 16 bits and is silently wrong.
bool has_exact_integer_gemm();
// c (i32) = (a - a_zero)(b - b_zero), for u8 a and i8 b.
void integer_gemm(const View& a, std::uint8_t a_zero, const View& b, std::int8_t b_zero, const View& c);

// These use and write lower triangles only.
bool cholesky(const View& gram);
// G[order][order] = L Lᵀ, stopping at the numerical rank, which it returns.
Index pivoted_cholesky(const View& gram, std::span<int> order, double tolerance);
// B = L⁻¹ B. Either may be transposed.
void solve_triangular(const View& lower, const View& right);
// The largest eigenvalues, in rising order, one vector a row. Spoils `gram`.
void eigenvectors(const View& gram, const View& vectors, double* values);

// Has an idle thread open the libraries and generate their kernels, ahead of the first product.
Chores start_early();

}  // namespace engram::host::blas
