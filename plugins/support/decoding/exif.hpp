#pragma once

#include "support/decoding/bytes.hpp"

namespace engram {

// The orientation in an EXIF block, with or without its "Exif" prefix. It is 1 (upright) if none is given.
int exif_orientation(ByteSpan block);

}  // namespace engram
