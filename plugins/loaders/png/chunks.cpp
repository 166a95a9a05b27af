#include "chunks.hpp"

#include "support/decoding/gzip.hpp"

#include <libdeflate.h>
#include <boost/endian/conversion.hpp>

#include <algorithm>
#include <cstring>

namespace engram {
namespace {

using boost::endian::load_big_u32;

constexpr std::size_t signature_length = 8;
constexpr std::size_t framing = 12;  // a chunk's length, type and checksum
// The start of a chunk that holds only a zlib header.
constexpr std::array<std::uint8_t, 10> stream_start{0, 0, 0, 2, 'I', 'D', 'A', 'T', 0x78, 0x01};

}  // namespace

PngChunks::PngChunks(ByteSpan file) {
  if (file.size() < signature_length) refuse_as_cut("PNG");
  queue_.push_back(file.first(signature_length));
  for (file = file.subspan(signature_length); !holds(file, 4, "IEND");) {
    if (file.size() < framing || load_big_u32(file.data()) > file.size() - framing) refuse_as_cut("PNG");
    const ByteSpan chunk = file.first(load_big_u32(file.data()) + framing);
    const ByteSpan data = chunk.subspan(8, chunk.size() - framing);
    const std::string_view type = text_of(chunk.subspan(4, 4));
    file = file.subspan(chunk.size());

    const bool optional = (type[0] & 0x20) != 0;
    if (optional && type != "tRNS" && type != "eXIf") continue;
    if (libdeflate_crc32(0, chunk.data() + 4, data.size() + 4) != load_big_u32(chunk.last(4).data())) {
      refuse_as_damaged("PNG", "a checksum is wrong");
    }
    if (type == "IDAT") {
      packed_.push_back(data);
    } else if (type == "eXIf") {
      exif_ = data;
    } else {
      queue_.push_back(chunk);
    }
  }
  queue_.emplace_back(stream_start);
}

void PngChunks::inflate(Index least, Index most) {
  Index size = 0;
  for (const ByteSpan part : packed_) size += std::ssize(part);
  if (least > size * most_deflate_ratio) refuse_as_cut("PNG");
  const Buffer joined(size);
  std::uint8_t* end = joined.data();
  for (const ByteSpan part : packed_) end = std::ranges::copy(part, end).out;

  const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> inflater(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!inflater) throw std::bad_alloc();
  rows_ = Buffer(most);
  std::size_t written = 0;
  std::size_t used = 0;
  if (libdeflate_zlib_decompress_ex(inflater.get(), joined.data(), size, rows_.data(), most, &used, &written) !=
      LIBDEFLATE_SUCCESS) {
    refuse_as_damaged("PNG", "its pixels do not decompress");
  }
  rows_left_ = rows_.bytes().first(written);
  // Not every build of libpng can be told to ignore the rows' checksum, so it gets the real one.
  std::copy_n(joined.data() + used - 4, 4, checksums_.begin());
}

// The previous chunk's checksum, which libpng is told to ignore, and a chunk that holds one stored deflate block.
void PngChunks::queue_block() {
  if (rows_left_.empty()) refuse_as_cut("PNG");
  const auto length = static_cast<std::uint16_t>(std::min<std::size_t>(rows_left_.size(), 0xFFFF));
  const bool last = length == rows_left_.size();
  block_header_ = {0, 0, 0, 0, 0, 0, 0, 0, 'I', 'D', 'A', 'T', static_cast<std::uint8_t>(last)};
  boost::endian::store_big_u32(&block_header_[4], 5 + length + (last ? 4 : 0));
  boost::endian::store_little_u16(&block_header_[13], length);
  boost::endian::store_little_u16(&block_header_[15], ~length);
  queue_ = {block_header_, rows_left_.first(length)};
  next_ = 0;
  rows_left_ = rows_left_.subspan(length);
  if (last) queue_.emplace_back(checksums_);
}

void PngChunks::read(std::uint8_t* out, std::size_t count) {
  while (count > 0) {
    if (next_ == queue_.size()) queue_block();
    ByteSpan& part = queue_[next_];
    const std::size_t taken = std::min(count, part.size());
    out = std::copy_n(part.data(), taken, out);
    count -= taken;
    part = part.subspan(taken);
    if (part.empty()) ++next_;
  }
}

}  // namespace engram
