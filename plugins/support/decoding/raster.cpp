#include "support/decoding/raster.hpp"

#include <algorithm>

namespace engram {
namespace {

// The upright pixel (x, y) is the stored pixel number first + x across + y down.
struct Upright {
  Index height, width, first, across, down;
};

Upright upright_of(const Raster& raster) {
  const Index h = raster.height;
  const Index w = raster.width;
  const Index last_row = (h - 1) * w;
  const std::array<Upright, 8> by_orientation{{{h, w, 0, 1, w},
                                               {h, w, w - 1, -1, w},
                                               {h, w, last_row + w - 1, -1, -w},
                                               {h, w, last_row, 1, -w},
                                               {w, h, 0, w, 1},
                                               {w, h, last_row, -w, 1},
                                               {w, h, last_row + w - 1, -w, -1},
                                               {w, h, w - 1, w, -1}}};
  return by_orientation[raster.orientation >= 1 && raster.orientation <= 8 ? raster.orientation - 1 : 0];
}

template <class T>
T on_white(T colour, T alpha, bool premultiplied) {
  constexpr auto white = static_cast<float>(white_of(type_of<T>()));
  const float opacity = static_cast<float>(alpha) / white;
  const float blend = static_cast<float>(colour) * (premultiplied ? 1 : opacity) + white * (1 - opacity);
  return static_cast<T>(std::is_integral_v<T> ? std::min(blend + 0.5F, white) : blend);
}

template <class T, int Channels>
void arrange(const Sample& sample, const Raster& raster, const T* pixels) {
  constexpr int colours = Channels < 3 ? 1 : 3;
  constexpr auto white = static_cast<T>(white_of(type_of<T>()));
  constexpr Index band = 64;  // columns at a time, so that a quarter turn stays in the cache
  const auto [height, width, first, across, down] = upright_of(raster);
  T* const image = put_image<T>(sample, height, width, colours).data();
  std::uint8_t* mask = nullptr;
  const Index step = std::abs(across) == 1 ? width : band;
  for (Index left = 0; left < width; left += step) {
    for (Index y = 0; y < height; ++y) {
      for (Index x = left; x < std::min(left + step, width); ++x) {
        const T* in = pixels + (first + x * across + y * down) * Channels;
        T* out = image + (y * width + x) * colours;
        std::memcpy(out, in, colours * sizeof(T));
        if (Channels == colours || in[Channels - 1] >= white) continue;
        const T alpha = in[Channels - 1];
        for (int c = 0; c < colours; ++c) out[c] = on_white(in[c], alpha, raster.premultiplied);
        if (2 * alpha >= white) continue;
        if (mask == nullptr) mask = sample.put<std::uint8_t>("mask", {height, width, 1}).data();
        mask[y * width + x] = 255;
      }
    }
  }
}

}  // namespace

template <class T>
void put_pixels(const Sample& sample, const Raster& raster, const T* pixels) {
  constexpr std::array by_channels{arrange<T, 1>, arrange<T, 2>, arrange<T, 3>, arrange<T, 4>};
  by_channels.at(raster.channels - 1)(sample, raster, pixels);
}

template void put_pixels(const Sample&, const Raster&, const std::uint8_t*);
template void put_pixels(const Sample&, const Raster&, const std::uint16_t*);
template void put_pixels(const Sample&, const Raster&, const float*);

}  // namespace engram
