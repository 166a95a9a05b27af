#include "jpeg2000.hpp"

#include <openjpeg.h>

#include <algorithm>

namespace engram {
namespace {

void check(bool succeeded) {
  if (!succeeded) refuse_as_damaged("DICOM file", "its JPEG 2000 pixels do not decode");
}

OPJ_SIZE_T read_bytes(void* out, OPJ_SIZE_T wanted, void* source) {
  ByteSpan& unread = *static_cast<ByteSpan*>(source);
  if (unread.empty()) return static_cast<OPJ_SIZE_T>(-1);
  const std::size_t count = std::min(wanted, unread.size());
  std::memcpy(out, unread.data(), count);
  unread = unread.subspan(count);
  return count;
}

}  // namespace

void decode_jpeg2000(ByteSpan stream, const Raster& raster, int bytes, std::uint8_t* out) {
  const std::size_t start = text_of(stream).find("\xff\x4f\xff\x51");  // some writers wrap it in a JP2 file
  check(start != std::string_view::npos);
  stream = stream.subspan(start);
  const std::shared_ptr<opj_stream_t> input(opj_stream_create(stream.size(), OPJ_TRUE), opj_stream_destroy);
  const std::shared_ptr<opj_codec_t> codec(opj_create_decompress(OPJ_CODEC_J2K), opj_destroy_codec);
  if (!input || !codec) throw std::bad_alloc();
  opj_stream_set_user_data(input.get(), &stream, nullptr);
  opj_stream_set_user_data_length(input.get(), stream.size());
  opj_stream_set_read_function(input.get(), read_bytes);
  opj_dparameters_t settings{};
  opj_set_default_decoder_parameters(&settings);
  opj_image_t* image = nullptr;
  check(opj_setup_decoder(codec.get(), &settings) != 0 && opj_read_header(input.get(), codec.get(), &image) != 0);
  const std::shared_ptr<void> owner(image, opj_image_destroy);

  const auto fits = [&](const opj_image_comp_t& plane) { return plane.w == raster.width && plane.h == raster.height; };
  check(image->numcomps == raster.channels && std::all_of(image->comps, image->comps + image->numcomps, fits));
  check(opj_decode(codec.get(), input.get(), image) != 0);
  for (Index c = 0; c < raster.channels; ++c) {
    check(image->comps[c].data != nullptr);
    for (Index i = 0; i < raster.height * raster.width; ++i) {
      std::memcpy(out + (i * raster.channels + c) * bytes, &image->comps[c].data[i], bytes);
    }
  }
}

}  // namespace engram
