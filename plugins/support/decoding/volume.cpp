#include "support/decoding/volume.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace engram {
namespace {

struct Half {
  std::uint16_t bits;

  explicit operator double() const {
    const int exponent = bits >> 10 & 31;
    const int fraction = bits & 1023;
    if (exponent == 31) return std::numeric_limits<double>::quiet_NaN();
    const double size = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
    return bits >> 15 != 0 ? -size : size;
  }
};

template <class Stored>
void read_as(const std::uint8_t* at, const Axis& axis, bool swapped, double* out) {
  for (Index i = 0; i < axis.size; ++i) {
    std::array<std::uint8_t, sizeof(Stored)> bytes{};
    std::memcpy(bytes.data(), at + i * axis.stride, sizeof(Stored));
    if (swapped) std::ranges::reverse(bytes);
    out[i] = static_cast<double>(std::bit_cast<Stored>(bytes));
  }
}

auto reader_of(const Element& element) {
  struct Known {
    char kind;
    int bytes;
    decltype(&read_as<float>) read;
  };
  static constexpr std::array<Known, 11> known{{{'u', 1, read_as<std::uint8_t>},
                                                {'u', 2, read_as<std::uint16_t>},
                                                {'u', 4, read_as<std::uint32_t>},
                                                {'u', 8, read_as<std::uint64_t>},
                                                {'i', 1, read_as<std::int8_t>},
                                                {'i', 2, read_as<std::int16_t>},
                                                {'i', 4, read_as<std::int32_t>},
                                                {'i', 8, read_as<std::int64_t>},
                                                {'f', 2, read_as<Half>},
                                                {'f', 4, read_as<float>},
                                                {'f', 8, read_as<double>}}};
  for (const auto& [kind, bytes, read] : known) {
    if (kind == element.kind && bytes == element.bytes) return read;
  }
  throw Error("the pixels are not integers or real numbers of 8 to 64 bits. Save them as 32-bit floats.");
}

void read_values(const Volume& volume, const std::uint8_t* at, const Axis& axis, double* out) {
  reader_of(volume.element)(at, axis, volume.element.big_endian != (std::endian::native == std::endian::big), out);
  for (Index i = 0; i < axis.size; ++i) out[i] = out[i] * volume.slope + volume.intercept;
}

// Calls visit(y, channel, values) for each row of each channel.
template <class Visit>
void each_row(const Volume& volume, Index image, const Visit& visit) {
  std::vector<double> values(volume.columns.size);
  for (Index y = 0; y < volume.rows.size; ++y) {
    for (Index c = 0; c < volume.channels.size; ++c) {
      const Index offset = image * volume.images.stride + y * volume.rows.stride + c * volume.channels.stride;
      read_values(volume, volume.first + offset, volume.columns, values.data());
      visit(y, c, values);
    }
  }
}

template <class T>
void put_as(const Volume& volume, Index image, const Scale& scale, const Sample& sample) {
  const Raster raster{volume.rows.size, volume.columns.size, volume.channels.size, volume.orientation};
  const bool ready = sizeof(T) == 1 && volume.stores_unsigned(1) && volume.rows.stride == raster.row_length() &&
                     volume.columns.stride == raster.channels && (raster.channels == 1 || volume.channels.stride == 1);
  // Blending needs white as 1.
  const bool normalised = std::is_same_v<T, float> && raster.channels % 2 == 0;
  const double offset = normalised ? scale.black : 0;
  const double gain = normalised ? 1 / (scale.white - scale.black) : 1;
  put_decoded<T>(sample, raster, [&](T* pixels) {
    if (ready) {
      std::memcpy(pixels, volume.first + image * volume.images.stride, raster.size());
      return;
    }
    each_row(volume, image, [&](Index y, Index c, const std::vector<double>& values) {
      T* out = pixels + y * raster.row_length() + c;
      for (Index x = 0; x < raster.width; ++x) out[x * raster.channels] = static_cast<T>((values[x] - offset) * gain);
    });
  });
  if (std::is_same_v<T, float> && !normalised && (scale.black != 0 || scale.white != 1)) {
    std::ranges::copy(std::array{scale.black, scale.white}, sample.put<double>("range", {2}).begin());
  }
}

}  // namespace

Volume interleaved(const void* pixels, const Element& element, const Raster& raster) {
  Volume volume{.first = static_cast<const std::uint8_t*>(pixels),
                .element = element,
                .rows = {raster.height},
                .columns = {raster.width},
                .channels = {raster.channels},
                .orientation = raster.orientation};
  volume.pack({&volume.channels, &volume.columns, &volume.rows, &volume.images});
  return volume;
}

Index Volume::pack(const std::vector<Axis*>& fastest_first) {
  reader_of(element);
  check_image_size(rows.size, columns.size);
  if (channels.size < 1 || channels.size > 4) {
    throw Error("the image has " + std::to_string(channels.size) + " channels. Save it as grey or RGB.");
  }
  check_image_count(images.size);
  Index length = element.bytes;
  for (Axis* axis : fastest_first) {
    axis->stride = length;
    length = capped_product({length, axis->size});
  }
  return length;
}

double Volume::value(Index image) const {
  double number = 0;
  read_values(*this, first + image * images.stride, Axis{}, &number);
  return number;
}

void Volume::widen(Extent& extent) const {
  for (Index image = 0; image < images.size; ++image) {
    each_row(*this, image, [&](Index, Index, const std::vector<double>& values) {
      Extent row = extent;
      for (const double value : values) {
        row.whole = row.whole && std::abs(value) < 1e9 && value == static_cast<int>(value);
        if (!(std::abs(value) <= std::numeric_limits<float>::max())) continue;
        row.least = std::min(row.least, value);
        row.most = std::max(row.most, value);
      }
      extent = row;
    });
  }
}

Scale Volume::scale_for(const Extent& extent) const {
  if (extent.least < 0) return {Type::f32, extent.least, std::max(extent.most, 0.0)};
  if (extent.most <= 1 + 1e-4) return {};  // allows for rounding in a scale factor
  if (extent.most < 255.5 && extent.whole) return {Type::u8, 0, 255};
  if (extent.most < 255.5 && extent.most > 32) return {Type::f32, 0, 255};  // smaller fractions are measurements
  return stores_unsigned(2) ? Scale{Type::u16, 0, 65535} : Scale{Type::f32, 0, extent.most};
}

Scale Volume::natural_scale() const {
  if (stores_unsigned(1)) return {Type::u8, 0, 255};
  Extent extent;
  widen(extent);
  return scale_for(extent);
}

void Volume::put(Index image, const Scale& scale, const Sample& sample) const {
  if (scale.type == Type::u8) return put_as<std::uint8_t>(*this, image, scale, sample);
  if (scale.type == Type::u16) return put_as<std::uint16_t>(*this, image, scale, sample);
  put_as<float>(*this, image, scale, sample);
}

}  // namespace engram
