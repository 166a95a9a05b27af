#include "page.hpp"

#include <algorithm>

namespace engram {
namespace {

struct Layout {
  int bits, samples, photometric;
  bool planar;
};

// Copies value number `index` of a decoded row. Depths other than whole bytes are packed, high bit first.
void copy_value(const std::uint8_t* row, Index index, int bits, std::uint8_t* out) {
  if (bits % 8 == 0) {
    std::memcpy(out, row + index * (bits / 8), bits / 8);
    return;
  }
  std::uint32_t value = 0;
  for (Index bit = index * bits; bit < (index + 1) * bits; ++bit)
    value = value << 1 | (row[bit / 8] >> (7 - bit % 8) & 1);
  if (bits < 8) {
    *out = full_scale<std::uint8_t>(value, (1U << bits) - 1);
  } else {
    const auto scaled = full_scale<std::uint16_t>(value, (1U << bits) - 1);
    std::memcpy(out, &scaled, sizeof scaled);
  }
}

// A strip or a tile, of one plane or of all.
struct Block {
  Index top, left, height, width, row_bytes;
  int plane;
};

void place(const std::uint8_t* decoded, const Block& block, const Layout& layout, Page& page) {
  const Raster& raster = page.raster;
  const Index bytes = page.element.bytes;
  const Index width = std::min(block.width, raster.width - block.left);
  const Index stored = layout.planar ? 1 : layout.samples;
  const Index kept = std::min(stored, raster.channels);
  for (Index y = 0; y < std::min(block.height, raster.height - block.top); ++y) {
    const std::uint8_t* row = decoded + y * block.row_bytes;
    std::uint8_t* out =
        page.pixels.data() + (((block.top + y) * raster.width + block.left) * raster.channels + block.plane) * bytes;
    if (stored == raster.channels && layout.bits % 8 == 0) {
      std::memcpy(out, row, width * stored * bytes);
      continue;
    }
    for (Index x = 0; x < width; ++x) {
      for (Index c = 0; c < kept; ++c)
        copy_value(row, x * stored + c, layout.bits, out + (x * raster.channels + c) * bytes);
    }
  }
}

void read_samples(const TiffHandle& handle, const Layout& layout, Page& page) {
  TIFF* tiff = handle.get();
  const Raster& raster = page.raster;
  const bool tiled = TIFFIsTiled(tiff) != 0;
  Block block{};
  block.width = tiled ? handle.field<std::uint32_t>(TIFFTAG_TILEWIDTH) : raster.width;
  block.height = tiled ? handle.field<std::uint32_t>(TIFFTAG_TILELENGTH)
                       : std::min<Index>(handle.field<std::uint32_t>(TIFFTAG_ROWSPERSTRIP), raster.height);
  check_image_size(block.height, block.width);
  block.row_bytes = (block.width * (layout.planar ? 1 : layout.samples) * layout.bits + 7) / 8;
  const Buffer decoded(block.height * block.row_bytes);
  page.pixels = Buffer(raster.size() * page.element.bytes);

  std::uint32_t blocks_read = 0;
  for (block.plane = 0; block.plane < (layout.planar ? raster.channels : 1); ++block.plane) {
    for (block.top = 0; block.top < raster.height; block.top += block.height) {
      for (block.left = 0; block.left < raster.width; block.left += block.width) {
        const Index length =
            (tiled ? block.height : std::min(block.height, raster.height - block.top)) * block.row_bytes;
        const auto read = tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
        TiffHandle::check_pixels(read(tiff, blocks_read++, decoded.data(), length) == length);
        place(decoded.data(), block, layout, page);
      }
    }
  }
}

// libtiff turns palettes, YCbCr, CMYK and Lab into 8-bit RGB and alpha.
void read_as_rgba(const TiffHandle& handle, Page& page) {
  static_assert(std::endian::native == std::endian::little);
  Raster& raster = page.raster;
  raster.channels = 4;
  raster.premultiplied = true;
  page.pixels = Buffer(raster.size());
  // Asking for the file's own orientation leaves the rows as they are stored.
  TiffHandle::check_pixels(TIFFReadRGBAImageOriented(handle.get(), raster.width, raster.height,
                                                     page.pixels.as<std::uint32_t>(), raster.orientation, 1) != 0);
}

void find_alpha(const TiffHandle& handle, const Layout& layout, Raster& raster) {
  std::uint16_t count = 0;
  const std::uint16_t* meanings = nullptr;
  TIFFGetFieldDefaulted(handle.get(), TIFFTAG_EXTRASAMPLES, &count, &meanings);
  if (layout.samples > raster.channels && count > 0 && meanings[0] != EXTRASAMPLE_UNSPECIFIED) {
    raster.premultiplied = meanings[0] == EXTRASAMPLE_ASSOCALPHA;
    ++raster.channels;
  } else if (raster.channels == 1 && layout.samples == 3) {
    raster.channels = 3;  // three bands, though not called colours
  } else if (layout.samples < raster.channels || (raster.channels == 1 && layout.samples > 1)) {
    throw Error("the TIFF has " + std::to_string(layout.samples) + " bands. Save it as grey or RGB.");
  }
}

void invert_greys(Page& page) {
  if (!page.is_picture()) return;  // other numbers have no white
  const Index bytes = page.element.bytes;
  for (Index at = 0; at < std::ssize(page.pixels); at += page.raster.channels * bytes) {
    for (Index i = at; i < at + bytes; ++i) page.pixels.data()[i] ^= 0xFF;
  }
}

}  // namespace

Page decode_page(const TiffHandle& tiff) {
  const Layout layout{tiff.field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE),
                      tiff.field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL),
                      tiff.field<std::uint16_t>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK),
                      tiff.field<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE};
  Page page;
  page.raster = {tiff.field<std::uint32_t>(TIFFTAG_IMAGELENGTH), tiff.field<std::uint32_t>(TIFFTAG_IMAGEWIDTH),
                 layout.photometric == PHOTOMETRIC_RGB ? 3 : 1, tiff.field<std::uint16_t>(TIFFTAG_ORIENTATION)};
  check_image_size(page.raster.height, page.raster.width);
  if (layout.photometric > PHOTOMETRIC_RGB) {
    read_as_rgba(tiff, page);
    return page;
  }

  const int numbers = tiff.field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT);
  page.element = {numbers <= SAMPLEFORMAT_VOID ? "uuifu"[numbers] : '?', (layout.bits + 7) / 8};
  if (layout.bits % 8 != 0 && !page.is_picture()) page.element.kind = '?';
  find_alpha(tiff, layout, page.raster);
  page.volume();  // refuses elements that cannot be read
  read_samples(tiff, layout, page);
  if (layout.photometric == PHOTOMETRIC_MINISWHITE) invert_greys(page);
  return page;
}

}  // namespace engram
