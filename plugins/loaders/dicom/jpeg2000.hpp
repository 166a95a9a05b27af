// DCMTK has no JPEG 2000 codec, so OpenJPEG stands in.
#pragma once

#include "support/decoding/raster.hpp"

namespace engram {

// Decodes one frame of the given size into `out`, channels side by side, as little-endian integers of `bytes` bytes.
void decode_jpeg2000(ByteSpan stream, const Raster& raster, int bytes, std::uint8_t* out);

}  // namespace engram
