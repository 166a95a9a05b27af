#pragma once

#include <engram/array.hpp>

namespace engram {

// A matrix of any element type, for the numerics: an Array (one row per item), a row-major Eigen matrix, map or block,
// or raw memory. As everywhere, a u8 entry stands for value / 255 and a u16 entry for value / 65535.
class View {
 public:
  explicit View(const engram_matrix& raw) : raw_(raw) {}
  View(const void* data, Type type, Index rows, Index cols, Index stride)
      : raw_{const_cast<void*>(data), static_cast<std::int32_t>(type), 0, rows, cols, stride} {}
  template <class T>
  View(const T* data, Index rows, Index cols) : View(data, type_of<T>(), rows, cols, cols) {}
  View(const Array& array) : View(array.data(), array.type(), array.rows(), array.cols(), array.cols()) {}
  template <class M>
  requires requires(const M& m) { m.outerStride(); }
  View(const M& m)
      : View(m.data(), type_of<typename M::Scalar>(), m.rows(), m.cols(),
             M::IsRowMajor ? std::max<Index>(m.outerStride(), m.cols()) : m.innerStride()) {
    static_assert(M::IsRowMajor || M::ColsAtCompileTime == 1, "use a row-major matrix, and View(m).t() to transpose");
  }

  const engram_matrix& raw() const { return raw_; }
  Type type() const { return static_cast<Type>(raw_.type); }
  bool transposed() const { return raw_.transposed != 0; }
  Index rows() const { return transposed() ? raw_.cols : raw_.rows; }
  Index cols() const { return transposed() ? raw_.rows : raw_.cols; }

  View t() const {
    View flipped = *this;
    flipped.raw_.transposed = transposed() ? 0 : 1;
    return flipped;
  }
  View block(Index row, Index col, Index rows, Index cols) const {
    if (transposed()) return t().block(col, row, cols, rows).t();
    return {static_cast<char*>(raw_.data) + (row * raw_.stride + col) * element_bytes(type()), type(), rows, cols,
            raw_.stride};
  }
  View middle_rows(Index first, Index count) const { return block(first, 0, count, cols()); }

 private:
  engram_matrix raw_;
};

}  // namespace engram
