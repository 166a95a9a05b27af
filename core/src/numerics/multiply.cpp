#include "numerics/dense.hpp"
#include "numerics/numerics.hpp"
#include "system/threads.hpp"

namespace engram::host::numerics {
namespace {

constexpr Index widest_tile = 384;
constexpr Index tile_multiple = 48;        // of every kernel's register block
constexpr Index integer_depth = 4096;      // 255² times this fits 32 bits
constexpr Index converted_depth = 512;     // a converted panel stays in the cache
constexpr double small_product = 1 << 24;  // in multiplications
constexpr double tiny_product = 1 << 21;
constexpr double small_byte_product = 1 << 28;

// Per thread; one for each operand, and one for the result.
template <class T, int Slot>
View scratch(Index rows, Index cols) {
  thread_local std::vector<T> memory;
  if (std::ssize(memory) < rows * cols) memory.resize(rows * cols);
  return {memory.data(), rows, cols};
}

template <class From, class To>
ENGRAM_SIMD void convert(const From* from, To* to, Index count) {
  for (Index i = 0; i < count; ++i) {
    // Between u8 and i8, values move by 128 to stay in range.
    to[i] = static_cast<To>(sizeof(To) == 1 ? from[i] + (std::is_signed_v<To> ? -128 : 128) : from[i]);
  }
}

// The operand with elements of type T, unscaled.
template <class T, int Slot>
View as(const View& operand) {
  if (operand.type() == type_of<T>()) return operand;
  const engram_matrix& raw = operand.raw();
  const View copy = scratch<T, Slot>(raw.rows, raw.cols);
  with_element(operand.type(), [&]<class From>(From) {
    if constexpr (sizeof(T) > 1 || sizeof(From) == 1) {
      for (Index row = 0; row < raw.rows; ++row) {
        convert(blas::data<From>(operand) + row * raw.stride, blas::data<T>(copy) + row * raw.cols, raw.cols);
      }
    }
  });
  return operand.transposed() ? copy.t() : copy;
}

// c = alpha sum + beta c
template <class Sum>
void blend(const View& sum, const View& c, double alpha, double beta) {
  const auto into = [&]<class T>(T) {
    const auto scaled = (stored<Sum>(sum).template cast<double>() * alpha).template cast<T>();
    if (beta == 0)
      stored<T>(c) = scaled;
    else
      stored<T>(c) = scaled + static_cast<T>(beta) * stored<T>(c);
  };
  if (c.type() == Type::f64)
    into(double{});
  else
    into(float{});
}

template <class Step>
void for_each_panel(const View& a, const View& b, Index depth, const Step& step) {
  for (Index k = 0; k < a.cols(); k += depth) {
    const Index length = std::min(depth, a.cols() - k);
    step(a.block(0, k, a.rows(), length), b.middle_rows(k, length), k == 0);
  }
}

void integer_tile(const View& a, const View& b, const View& c, double alpha, double beta) {
  const View part = scratch<std::int32_t, 2>(c.rows(), c.cols());
  const View sum = scratch<double, 2>(c.rows(), c.cols());
  const bool one_panel = a.cols() <= integer_depth;
  for_each_panel(a, b, integer_depth, [&](const View& left, const View& right, bool first) {
    blas::integer_gemm(as<std::uint8_t, 0>(left), a.type() == Type::u8 ? 0 : 128, as<std::int8_t, 1>(right),
                       b.type() == Type::i8 ? 0 : -128, part);
    if (!one_panel) blend<std::int32_t>(part, sum, 1, first ? 0 : 1);
  });
  if (one_panel)
    blend<std::int32_t>(part, c, alpha, beta);
  else
    blend<double>(sum, c, alpha, beta);
}

template <class T>
void float_tile(const View& a, const View& b, const View& c, double alpha, double beta) {
  const bool as_stored = a.type() == c.type() && b.type() == c.type();
  for_each_panel(a, b, as_stored ? a.cols() : converted_depth, [&](const View& left, const View& right, bool first) {
    blas::gemm(as<T, 0>(left), as<T, 1>(right), c, alpha, first ? beta : 1);
  });
}

// Inner products of `Rows` rows of a with `Cols` rows of b, which share their loads.
template <int Rows, int Cols>
[[gnu::always_inline]] inline void dot_block(const std::int16_t* a, const std::int16_t* b, Index length, double* sums,
                                             Index stride) {
  std::array<std::array<std::int32_t, Cols>, Rows> block{};
  for (Index k = 0; k < length; ++k) {
    for (int i = 0; i < Rows; ++i) {
      for (int j = 0; j < Cols; ++j) block[i][j] += a[i * length + k] * b[j * length + k];
    }
  }
  for (int i = 0; i < Rows; ++i) {
    for (int j = 0; j < Cols; ++j) sums[i * stride + j] += block[i][j];
  }
}

template <int Cols>
ENGRAM_SIMD void dot_columns(const std::int16_t* a, Index rows, const std::int16_t* b, Index length, double* sums,
                             Index stride) {
  Index i = 0;
  for (; i + 3 <= rows; i += 3) dot_block<3, Cols>(a + i * length, b, length, sums + i * stride, stride);
  for (; i < rows; ++i) dot_block<1, Cols>(a + i * length, b, length, sums + i * stride, stride);
}

// a bᵀ for 8-bit rows, exact like oneDNN's product, and done before that has generated its kernels. Widened entries
// are read as signed, which restores negative ones.
void dot_tile(const View& a, const View& b, const View& c, double alpha, double beta) {
  constexpr int together = 4;
  const View sum = scratch<double, 2>(c.rows(), c.cols());
  stored(sum).setZero();
  for_each_panel(a, b, integer_depth, [&](const View& left, const View& right, bool /*first*/) {
    const auto* rows = blas::data<std::int16_t>(as<std::uint16_t, 0>(left));
    for (Index col = 0, count = 0; col < c.cols(); col += count) {
      count = col + together <= c.cols() ? together : 1;
      const auto* columns = blas::data<std::int16_t>(as<std::uint16_t, 1>(right.block(0, col, right.rows(), count)));
      (count == 1 ? dot_columns<1> : dot_columns<together>)(rows, c.rows(), columns, left.cols(),
                                                            blas::data<double>(sum) + col, c.cols());
    }
  });
  blend<double>(sum, c, alpha, beta);
}

// Row by row, without the milliseconds that the tuned kernels need to start.
void row_tile(const View& a, const View& b, const View& c, double alpha, double beta) {
  Matrix sum = Matrix::Zero(c.rows(), c.cols());
  for_each_panel(a, b, converted_depth / 2, [&](const View& left, const View& right, bool /*first*/) {
    const auto matrix = stored(as<double, 1>(right));
    for (Index i = 0; i < c.rows(); ++i) {
      const RowOf<double> row = stored(as<double, 0>(left.middle_rows(i, 1))).reshaped().transpose();
      if (b.transposed())
        sum.row(i).noalias() += row * matrix.transpose();
      else
        sum.row(i).noalias() += row * matrix;
    }
  });
  blend<double>(sum, c, alpha, beta);
}

auto* kernel_for(const View& a, const View& b, const View& c) {
  const auto is_byte = [](const View& view) { return view.type() == Type::u8 || view.type() == Type::i8; };
  const bool bytes = is_byte(a) && is_byte(b);
  const double work = static_cast<double>(c.rows() * c.cols()) * static_cast<double>(a.cols());
  if (bytes && !a.transposed() && b.transposed() && work < small_byte_product) return &dot_tile;
  const bool plain = c.type() == Type::f64 && !a.transposed() && !b.transposed();
  if ((a.rows() == 1 && work < small_product) || (plain && work < tiny_product)) return &row_tile;
  if (bytes && blas::has_exact_integer_gemm()) return &integer_tile;
  return c.type() == Type::f64 ? &float_tile<double> : &float_tile<float>;
}

// Equal tiles, and enough of them to share out.
std::pair<Index, Index> tile_size(Index rows, Index cols, Index depth) {
  constexpr Index enough_tiles = 6;
  Index edge = widest_tile;
  const bool large = static_cast<double>(rows * cols) * static_cast<double>(depth) > small_product;
  while (large && edge > 2 * tile_multiple && tiles_in(rows, edge) * tiles_in(cols, edge) < enough_tiles) edge /= 2;
  const auto even = [&](Index length) {
    return tiles_in(tiles_in(length, tiles_in(length, edge)), tile_multiple) * tile_multiple;
  };
  return {even(rows), even(cols)};
}

void mirror(const View& tile, const View& opposite) {
  const auto copy = [&]<class T>(T) {
    const bool diagonal = tile.raw().data == opposite.raw().data;
    const auto from = stored<T>(tile);
    auto to = stored<T>(opposite);
    for (Index row = 0; row < to.rows(); ++row) {
      for (Index col = diagonal ? row + 1 : 0; col < to.cols(); ++col) to(row, col) = from(col, row);
    }
  };
  if (tile.type() == Type::f64)
    copy(double{});
  else
    copy(float{});
}

}  // namespace

void multiply(const View& a, const View& b, const View& c, double alpha, double beta, Fill fill) {
  if (c.transposed()) {
    multiply(b.t(), a.t(), c.t(), alpha, beta, fill);
    return;
  }
  if (a.cols() != b.rows() || a.rows() != c.rows() || b.cols() != c.cols()) {
    throw Error("a " + Shape{a.rows(), a.cols()}.text() + " matrix times a " + Shape{b.rows(), b.cols()}.text() +
                " one does not make " + Shape{c.rows(), c.cols()}.text());
  }
  if (c.type() != Type::f32 && c.type() != Type::f64) throw Error("a product must be f32 or f64");
  if (c.rows() == 0 || c.cols() == 0) return;
  if (a.cols() == 0) {
    blend<double>(Matrix::Zero(c.rows(), c.cols()).eval(), c, 0, beta);
    return;
  }

  const bool symmetric = a.raw().data == b.raw().data && a.transposed() != b.transposed() && a.rows() == b.cols() &&
                         a.raw().stride == b.raw().stride && a.type() == b.type();
  const double scale = alpha / (white_of(a.type()) * white_of(b.type()));
  const auto kernel = kernel_for(a, b, c);
  const std::pair size = tile_size(c.rows(), c.cols(), a.cols());
  const Index across = tiles_in(c.cols(), size.second);
  parallel_for(tiles_in(c.rows(), size.first) * across, [&](Index task) {
    const Index row = task / across * size.first;
    const Index col = task % across * size.second;
    if (symmetric && col > row) return;
    const Index rows = std::min(size.first, c.rows() - row);
    const Index cols = std::min(size.second, c.cols() - col);
    const View tile = c.block(row, col, rows, cols);
    kernel(a.middle_rows(row, rows), b.block(0, col, b.rows(), cols), tile, scale, beta);
    if (symmetric && fill == Fill::all) mirror(tile, c.block(col, row, cols, rows));
  });
}

}  // namespace engram::host::numerics
