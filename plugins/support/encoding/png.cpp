// libpng frames the file; libdeflate compresses its pixels, several times faster than libpng's zlib.
#include "support/encoding.hpp"
#include "support/encoding/checks.hpp"

#include <libdeflate.h>
#include <png.h>

#include <memory>

namespace engram {
namespace {

// Each row as a filter code and its bytes' differences from the row above, high byte first.
template <class T>
std::vector<std::uint8_t> filtered_rows(const Array& image) {
  const Index length = image.cols();
  std::vector<std::uint8_t> rows(image.bytes() + image.height());
  const std::vector<T> blank(length);
  const T* above = blank.data();
  const T* row = image.values<T>().data();
  for (std::uint8_t* out = rows.data(); out != rows.data() + rows.size(); above = row, row += length) {
    *out++ = PNG_FILTER_VALUE_UP;
    for (Index i = 0; i < length; ++i) {
      if constexpr (sizeof(T) == 2) *out++ = (row[i] >> 8) - (above[i] >> 8);
      *out++ = row[i] - above[i];
    }
  }
  return rows;
}

struct Writer {
  png_structp png = png_create_write_struct(
      PNG_LIBPNG_VER_STRING, nullptr,
      [](png_structp, const char* reason) { throw Error(std::string("cannot encode a PNG: ") + reason); }, nullptr);
  png_infop info = png_create_info_struct(png);

  ~Writer() { png_destroy_write_struct(&png, &info); }
};

}  // namespace

std::string encode_png(const Array& image) {
  check_encodable(image, "PNG", {Type::u8, Type::u16});
  const bool deep = image.type() == Type::u16;
  const std::vector rows = deep ? filtered_rows<std::uint16_t>(image) : filtered_rows<std::uint8_t>(image);

  const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> fastest(
      libdeflate_alloc_compressor(1), libdeflate_free_compressor);
  Writer writer;
  if (!fastest || writer.info == nullptr) throw std::bad_alloc();
  const std::size_t room = libdeflate_zlib_compress_bound(fastest.get(), rows.size());
  const auto packed = std::make_unique_for_overwrite<png_byte[]>(room);
  const std::size_t size = libdeflate_zlib_compress(fastest.get(), rows.data(), rows.size(), packed.get(), room);

  std::string file;
  file.reserve(size + 64);
  const auto append = [](png_structp png, png_bytep bytes, std::size_t count) {
    static_cast<std::string*>(png_get_io_ptr(png))->append(reinterpret_cast<const char*>(bytes), count);
  };
  png_set_write_fn(writer.png, &file, append, [](png_structp) {});
  png_set_user_limits(writer.png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  png_set_IHDR(writer.png, writer.info, image.width(), image.height(), deep ? 16 : 8,
               image.channels() == 1 ? PNG_COLOR_TYPE_GRAY : PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE,
               PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  png_write_info(writer.png, writer.info);
  png_write_chunk(writer.png, reinterpret_cast<png_const_bytep>("IDAT"), packed.get(), size);
  png_write_chunk(writer.png, reinterpret_cast<png_const_bytep>("IEND"), nullptr, 0);
  return file;
}

}  // namespace engram
