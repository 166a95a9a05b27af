// Between samples and batches.
#pragma once

#include "arrays/store.hpp"

#include <span>

namespace engram::host {

// Stacks the named arrays along a new first axis. An array that some samples lack is zero there; one whose type
// differs between samples becomes f32.
Store stack(std::span<const Store* const> samples, const std::vector<std::string>& names);

// Row `row` of every array, without a copy.
void take_row(const Store& batch, Index row, Store& sample);

// The chosen rows of an array, in the order given; a row of -1 is zero.
Tensor select_rows(const Array& array, std::span<const Index> rows);

}  // namespace engram::host
