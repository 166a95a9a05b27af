#include "chunks.hpp"
#include "support/decoding/exif.hpp"
#include "support/decoding/raster.hpp"

#include <png.h>

#include <bit>

namespace engram {
namespace {

struct Decoder {
  png_structp png = png_create_read_struct(
      PNG_LIBPNG_VER_STRING, nullptr, [](png_structp, const char* reason) { refuse_as_damaged("PNG", reason); },
      [](png_structp, const char*) {});
  png_infop info = png_create_info_struct(png);

  ~Decoder() { png_destroy_read_struct(&png, &info, nullptr); }
};

struct Png {
  static constexpr About about{.name = "png", .summary = "Reads PNG files of every kind"};

  static bool recognises(const File& file) { return holds(file.bytes, 0, "\x89PNG"); }

  static void load(const File& file, Sample sample) {
    PngChunks chunks(file.bytes);
    const Decoder decoder;
    png_structp png = decoder.png;
    png_infop info = decoder.info;
    if (info == nullptr) throw std::bad_alloc();
    png_set_read_fn(png, &chunks, [](png_structp from, png_bytep out, std::size_t count) {
      static_cast<PngChunks*>(png_get_io_ptr(from))->read(out, count);
    });
    // PngChunks verifies both checksums.
    png_set_crc_action(png, PNG_CRC_QUIET_USE, PNG_CRC_QUIET_USE);
#ifdef PNG_IGNORE_ADLER32
    png_set_option(png, PNG_IGNORE_ADLER32, PNG_OPTION_ON);
#endif
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_read_info(png, info);

    const Index height = png_get_image_height(png, info);
    const Index width = png_get_image_width(png, info);
    check_image_size(height, width);
    // Interlacing stores under 2 height + 7 rows, each with a filter code and perhaps a part-filled byte.
    const Index pixel_bytes = height * static_cast<Index>(png_get_rowbytes(png, info));
    chunks.inflate(pixel_bytes, pixel_bytes + 4 * height + 1024);

    png_set_expand(png);
    if (std::endian::native == std::endian::little) png_set_swap(png);
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);

    const Raster raster{height, width, png_get_channels(png, info), exif_orientation(chunks.exif())};
    const auto decode = [&](auto* pixels) {
      for (Index row = 0; row < passes * height; ++row) {
        png_read_row(png, reinterpret_cast<png_bytep>(pixels + row % height * raster.row_length()), nullptr);
      }
    };
    if (png_get_bit_depth(png, info) == 16) return put_decoded<std::uint16_t>(sample, raster, decode);
    put_decoded<std::uint8_t>(sample, raster, decode);
  }
};

}  // namespace
}  // namespace engram

ENGRAM_LOADER(engram::Png)
