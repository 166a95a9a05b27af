// A batch seen as feature vectors, one for each position of each pattern.
#pragma once

#include "moments.hpp"
#include "zones.hpp"

#include <engram/memory.hpp>

namespace novelty {

class Cells {
 public:
  explicit Cells(const engram::Batch& batch) : keys_(batch.keys()), missing_(batch.find("missing")) {
    if (missing_ && missing_.size() * keys_.channels() != keys_.size()) {
      throw engram::Error("a transform changed the key's grid but not `missing`, so this pipeline cannot take a mask");
    }
  }

  const engram::Array& keys() const { return keys_; }

  // The zone's cells that are not missing, in patterns first to last - 1.
  std::vector<Index> in(const Zone& zone, Index first, Index last) const {
    const auto missing = missing_.values<std::uint8_t>();
    const Index height = keys_.height();
    const Index width = keys_.width();
    std::vector<Index> cells;
    cells.reserve(zone.area() * (last - first));
    for (Index pattern = first; pattern < last; ++pattern) {
      for (Index y = zone.top; y < zone.bottom; ++y) {
        for (Index x = zone.left; x < zone.right; ++x) {
          const Index cell = (pattern * height + y) * width + x;
          if (missing.empty() || missing[cell] == 0) cells.push_back(cell);
        }
      }
    }
    return cells;
  }

  // One row a cell.
  template <class T = double>
  engram::MatrixOf<T> vectors(const std::vector<Index>& cells) const {
    const Index channels = keys_.channels();
    engram::MatrixOf<T> rows(std::ssize(cells), channels);
    engram::with_element(keys_.type(), [&]<class Stored>(Stored) {
      const engram::ConstMapOf<Stored> all(static_cast<const Stored*>(keys_.data()), keys_.size() / channels, channels);
      const auto scale = static_cast<T>(1 / engram::white_of(keys_.type()));
      for (Index i = 0; i < rows.rows(); ++i) rows.row(i) = all.row(cells[i]).template cast<T>() * scale;
    });
    return rows;
  }

 private:
  engram::Array keys_;
  engram::Array missing_;
};

}  // namespace novelty
