// libpng spends most of its time in zlib. So libdeflate checks and inflates the chunks, and libpng is handed the same
// file with its pixel data stored uncompressed.
#pragma once

#include "support/decoding/buffer.hpp"

namespace engram {

class PngChunks {
 public:
  // Refuses a file that is cut or fails a checksum.
  explicit PngChunks(ByteSpan file);

  ByteSpan exif() const { return exif_; }
  // Call once libpng has read the header. The rows are at least `least` and at most `most` bytes long in all.
  void inflate(Index least, Index most);
  // The next bytes for libpng.
  void read(std::uint8_t* out, std::size_t count);

 private:
  void queue_block();

  std::vector<ByteSpan> packed_;
  ByteSpan exif_;
  std::vector<ByteSpan> queue_;
  std::size_t next_ = 0;
  Buffer rows_;
  ByteSpan rows_left_;
  std::array<std::uint8_t, 17> block_header_{};
  std::array<std::uint8_t, 8> checksums_{};  // of the rows, then room for the last chunk's
};

}  // namespace engram
