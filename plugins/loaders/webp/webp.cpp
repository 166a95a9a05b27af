#include "support/decoding/exif.hpp"
#include "support/decoding/raster.hpp"

#include <webp/decode.h>
#include <webp/demux.h>

namespace engram {
namespace {

int orientation_of(const WebPDemuxer* container) {
  WebPChunkIterator exif{};
  if (WebPDemuxGetChunk(container, "EXIF", 1, &exif) == 0) return 1;
  const ByteSpan block(exif.chunk.bytes, exif.chunk.size);
  WebPDemuxReleaseChunkIterator(&exif);
  return exif_orientation(block);
}

[[noreturn]] void refuse() { refuse_as_damaged("WebP image", "it does not decode"); }

void put_first_frame(const WebPData& data, Raster canvas, const Sample& sample) {
  canvas.channels = 4;
  const std::unique_ptr<WebPAnimDecoder, decltype(&WebPAnimDecoderDelete)> animation(WebPAnimDecoderNew(&data, nullptr),
                                                                                     WebPAnimDecoderDelete);
  std::uint8_t* pixels = nullptr;
  int time = 0;
  if (!animation || WebPAnimDecoderGetNext(animation.get(), &pixels, &time) == 0) refuse();
  put_pixels(sample, canvas, pixels);
}

struct Webp {
  static constexpr About about{.name = "webp", .summary = "Reads WebP files; of an animation, the first frame"};

  static bool recognises(const File& file) { return holds(file.bytes, 0, "RIFF") && holds(file.bytes, 8, "WEBP"); }

  static void load(const File& file, Sample sample) {
    const WebPData data{file.bytes.data(), file.bytes.size()};
    WebPDemuxState state = WEBP_DEMUX_PARSE_ERROR;
    const std::unique_ptr<WebPDemuxer, decltype(&WebPDemuxDelete)> container(WebPDemuxPartial(&data, &state),
                                                                             WebPDemuxDelete);
    if (state != WEBP_DEMUX_DONE && state != WEBP_DEMUX_PARSE_ERROR) refuse_as_cut("WebP image");
    WebPBitstreamFeatures features{};
    if (!container || WebPGetFeatures(data.bytes, data.size, &features) != VP8_STATUS_OK) refuse();
    check_image_size(features.height, features.width);

    const bool alpha = features.has_alpha != 0;
    const Raster raster{features.height, features.width, alpha ? 4 : 3, orientation_of(container.get())};
    if (features.has_animation != 0) return put_first_frame(data, raster, sample);
    put_decoded<std::uint8_t>(sample, raster, [&](std::uint8_t* pixels) {
      const auto decode = alpha ? WebPDecodeRGBAInto : WebPDecodeRGBInto;
      if (decode(data.bytes, data.size, pixels, raster.size(), static_cast<int>(raster.row_length())) == nullptr)
        refuse();
    });
  }
};

}  // namespace
}  // namespace engram

ENGRAM_LOADER(engram::Webp)
