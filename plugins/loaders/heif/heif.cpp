#include "support/decoding/raster.hpp"

#include <libheif/heif.h>

#include <algorithm>
#include <bit>

namespace engram {
namespace {

void check(const heif_error& error) {
  if (error.code == heif_error_Ok) return;
  if (error.subcode == heif_suberror_End_of_data) refuse_as_cut("HEIC or AVIF photo");
  if (error.code == heif_error_Invalid_input) refuse_as_damaged("HEIC or AVIF photo", error.message);
  throw Error(std::string("libheif cannot decode this HEIC or AVIF photo (") + error.message +
              "). Convert it to JPEG or PNG.");
}

template <class T>
void put_rows(const heif_image* image, Index channels, const Sample& sample) {
  constexpr heif_channel plane = heif_channel_interleaved;
  const Raster raster{heif_image_get_height(image, plane), heif_image_get_width(image, plane), channels};
  const std::uint32_t most = (1U << heif_image_get_bits_per_pixel_range(image, plane)) - 1;
  int stride = 0;
  const std::uint8_t* rows = heif_image_get_plane_readonly(image, plane, &stride);
  put_decoded<T>(sample, raster, [&](T* pixels) {
    for (Index y = 0; y < raster.height; ++y) {
      std::memcpy(pixels + y * raster.row_length(), rows + y * stride, raster.row_length() * sizeof(T));
    }
    if (sizeof(T) == 1) return;
    std::transform(pixels, pixels + raster.size(), pixels, [&](T value) { return full_scale<T>(value, most); });
  });
}

struct Heif {
  static constexpr About about{.name = "heif", .summary = "Reads HEIC and AVIF photos, upright"};

  static bool recognises(const File& file) {
    return std::ranges::any_of(std::array{"ftyphe", "ftypmif", "ftypavi"},
                               [&](const char* brand) { return holds(file.bytes, 4, brand); });
  }

  static void load(const File& file, Sample sample) {
    const std::unique_ptr<heif_context, decltype(&heif_context_free)> context(heif_context_alloc(), heif_context_free);
    check(heif_context_read_from_memory_without_copy(context.get(), file.bytes.data(), file.bytes.size(), nullptr));
    heif_image_handle* photo = nullptr;
    check(heif_context_get_primary_image_handle(context.get(), &photo));
    const std::shared_ptr<void> photo_owner(photo, heif_image_handle_release);
    check_image_size(heif_image_handle_get_height(photo), heif_image_handle_get_width(photo));

    const bool deep = heif_image_handle_get_luma_bits_per_pixel(photo) > 8;
    const bool alpha = heif_image_handle_has_alpha_channel(photo) != 0;
    static_assert(std::endian::native == std::endian::little);
    const heif_chroma layout = deep ? (alpha ? heif_chroma_interleaved_RRGGBBAA_LE : heif_chroma_interleaved_RRGGBB_LE)
                                    : (alpha ? heif_chroma_interleaved_RGBA : heif_chroma_interleaved_RGB);
    heif_image* image = nullptr;
    check(heif_decode_image(photo, &image, heif_colorspace_RGB, layout, nullptr));
    const std::shared_ptr<void> image_owner(image, heif_image_release);
    (deep ? put_rows<std::uint16_t> : put_rows<std::uint8_t>)(image, alpha ? 4 : 3, sample);
  }
};

}  // namespace
}  // namespace engram

ENGRAM_LOADER(engram::Heif)
