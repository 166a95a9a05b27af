#include "arrays/stack.hpp"

#include "system/threads.hpp"

#include <fmt/format.h>

#include <cstring>

namespace engram::host {
namespace {

// One task copies about this much, so that tiny patterns do not drown in scheduling.
constexpr Index bytes_per_task = Index{256} << 10;

template <class CopyRow>
void for_each_row(const Tensor& target, const CopyRow& copy_row) {
  const Index rows = target.view.rows();
  const Index row_bytes = target.view.cols() * element_bytes(target.view.type());
  const Index step = 1 + bytes_per_task / (row_bytes + 1);
  parallel_for((rows + step - 1) / step, [&](Index task) {
    for (Index row = task * step; row < std::min(rows, (task + 1) * step); ++row) {
      copy_row(row, static_cast<void*>(target.writable() + row * row_bytes));
    }
  });
}

}  // namespace

Store stack(std::span<const Store* const> samples, const std::vector<std::string>& names) {
  Store batch;
  for (const std::string& name : names) {
    Array first;
    Type type{};
    for (const Store* sample : samples) {
      const Array array = sample->find(name);
      if (!array) continue;
      if (!first) {
        first = array;
        type = array.type();
      }
      if (array.shape() != first.shape()) {
        throw Error(fmt::format("one image's {} is {} and another's is {}. Add a stage that gives them one size.", name,
                                first.shape().text(), array.shape().text()));
      }
      if (array.type() != type || type == Type::u16) type = Type::f32;
    }
    if (!first) continue;

    const Tensor stacked = Tensor::zeros(type, first.shape().times(std::ssize(samples)));
    for_each_row(stacked, [&](Index row, void* out) {
      const Array array = samples[row]->find(name);
      if (!array) return;
      if (array.type() == type)
        std::memcpy(out, array.data(), array.bytes());
      else
        array.copy_to(static_cast<float*>(out));
    });
    batch.set(name, stacked);
  }
  return batch;
}

void take_row(const Store& batch, Index row, Store& sample) {
  for (const auto& [name, tensor] : batch.arrays) sample.set(name, tensor[row]);
  sample.settle();
}

Tensor select_rows(const Array& array, std::span<const Index> rows) {
  Tensor selected = Tensor::zeros(array.type(), array.shape().item().times(std::ssize(rows)));
  for_each_row(selected, [&](Index row, void* out) {
    if (rows[row] < 0) return;
    const Array from = array[rows[row]];
    std::memcpy(out, from.data(), from.bytes());
  });
  return selected;
}

}  // namespace engram::host
