#include "support/decoding/gzip.hpp"

#include <engram/sdk/host.hpp>

#include <libdeflate.h>
#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <optional>

namespace engram {
namespace {

bool gzipped(ByteSpan file) { return holds(file, 0, "\x1f\x8b"); }

// How many bytes it wrote; nothing if the stream is damaged.
std::optional<Index> inflate_all(ByteSpan file, const Buffer& out) {
  const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> inflater(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!inflater) throw std::bad_alloc();

  std::size_t filled = 0;
  while (gzipped(file)) {  // parallel compressors write several members
    std::size_t read = 0;
    std::size_t written = 0;
    if (libdeflate_gzip_decompress_ex(inflater.get(), file.data(), file.size(), out.data() + filled,
                                      out.size() - filled, &read, &written) != LIBDEFLATE_SUCCESS) {
      return std::nullopt;
    }
    file = file.subspan(read);
    filled += written;
  }
  return filled;
}

}  // namespace

// libdeflate, which is faster, cannot stop part way.
std::vector<std::uint8_t> peek(ByteSpan file, std::size_t count) {
  if (!gzipped(file)) return {file.data(), file.data() + std::min(count, file.size())};
  constexpr int gzip_wrapper = 16;
  std::vector<std::uint8_t> start(count);
  z_stream stream{};
  stream.next_in = file.data();
  stream.avail_in = std::min<std::size_t>(file.size(), 1 << 20);
  stream.next_out = start.data();
  stream.avail_out = count;
  if (inflateInit2(&stream, MAX_WBITS + gzip_wrapper) != Z_OK) throw std::bad_alloc();
  while (inflate(&stream, Z_SYNC_FLUSH) == Z_STREAM_END) inflateReset(&stream);
  start.resize(count - stream.avail_out);
  inflateEnd(&stream);
  return start;
}

Contents::Contents(ByteSpan file, Index size, const std::string& format) : data_(file.data()) {
  if (size > std::ssize(file) * (gzipped(file) ? most_deflate_ratio : 1)) refuse_as_cut(format);
  if (!gzipped(file)) return;

  constexpr Index room_for_padding = 1 << 16;
  inflated_ = Buffer(size + room_for_padding);
  data_ = inflated_.data();
  std::optional<Index> filled;
  std::atomic<bool> done = false;
  // A gzip stream takes one core. Another has the kernel provide the pages ahead of it.
  parallel_for(2, [&](Index task) {
    if (task == 1) return inflated_.populate(done);
    filled = inflate_all(file, inflated_);
    done = true;
  });
  if (!filled) throw Error("the gzipped " + format + " ends early or is damaged. Replace the file.");
  if (*filled < size) refuse_as_cut(format);
}

}  // namespace engram
