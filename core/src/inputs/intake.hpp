#pragma once

#include "arrays/store.hpp"

namespace engram::host {

// Checks a loaded `image`, and gives the same picture the same form however it was saved: NaN becomes a missing
// pixel, 16 bits that hold only 8 become 8, three equal channels become one, and a mask with nothing in it goes.
void canonicalise(Store& sample);

}  // namespace engram::host
