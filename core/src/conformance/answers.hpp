// Ways of putting the same items through a plugin, and the comparison of what comes out.
#pragma once

#include "inputs/item.hpp"

#include <functional>
#include <span>

namespace engram::conformance {

using Items = std::vector<host::Item>;
// Works on the items in place. A failure becomes the item's error.
using Step = std::function<void(std::span<host::Item>)>;
using Manner = Items (*)(Items, const Step&);

Items together(Items items, const Step& step);
// Last first, so that anything carried over from one item to the next shows.
Items one_by_one(Items items, const Step& step);
// Several threads at once, each with its own copy of the items. The copies come back one after another.
Items on_threads(Items items, const Step& step);

// Throws unless `actual` is one or more repeats of `expected`. Fractions may differ by rounding.
void expect_same(const Items& expected, const Items& actual);
// The same for on_threads, for as many rounds as fit in a moment, since a race may take several to show.
void expect_same_every_round(const Items& expected, const std::function<Items()>& round);

// A copy that ends where readable memory ends, so that reading past it crashes instead of passing unseen.
host::Tensor fenced_copy(const Array& array);

}  // namespace engram::conformance
