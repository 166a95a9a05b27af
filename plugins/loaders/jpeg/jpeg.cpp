#include "support/decoding/exif.hpp"
#include "support/decoding/raster.hpp"

#include <cstdio>  // before jpeglib.h, which needs it

#include <jpeglib.h>

#include <jerror.h>

namespace engram {
namespace {

constexpr int exif_marker = JPEG_APP0 + 1;
constexpr int most_scans = 500;  // encoders write about ten, and each costs a pass over the image

[[noreturn]] void refuse(j_common_ptr jpeg) {
  const int code = jpeg->err->msg_code;
  if (code == JWRN_JPEG_EOF) refuse_as_cut("JPEG");
  if (code == JERR_OUT_OF_MEMORY) throw std::bad_alloc();
  std::array<char, JMSG_LENGTH_MAX> reason{};
  jpeg->err->format_message(jpeg, reason.data());
  if (code == JERR_BAD_PRECISION || code == JERR_SOF_UNSUPPORTED) {
    throw Error(std::string("this kind of JPEG cannot be read (") + reason.data() + "). Convert it to PNG.");
  }
  refuse_as_damaged("JPEG", reason.data());
}

// libjpeg only warns where it makes up pixels. The warnings let through here are about cameras' harmless quirks.
void refuse_if_pixels_are_lost(j_common_ptr jpeg, int level) {
  const int code = jpeg->err->msg_code;
  const bool harmless = code == JWRN_EXTRANEOUS_DATA || code == JWRN_JFIF_MAJOR || code == JWRN_ADOBE_XFORM ||
                        code == JWRN_NOT_SEQUENTIAL;
  if (level < 0 && !harmless) refuse(jpeg);
}

class Decoder {
 public:
  Decoder() {
    jpeg_.err = jpeg_std_error(&errors_);
    errors_.error_exit = refuse;
    errors_.emit_message = refuse_if_pixels_are_lost;
    jpeg_create_decompress(&jpeg_);
    progress_.progress_monitor = [](j_common_ptr jpeg) {
      if (reinterpret_cast<j_decompress_ptr>(jpeg)->input_scan_number > most_scans) {
        refuse_as_damaged("JPEG", "it has hundreds of scans");
      }
    };
    jpeg_.progress = &progress_;
  }
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  ~Decoder() { jpeg_destroy_decompress(&jpeg_); }

  Raster read_header(ByteSpan file) {
    jpeg_mem_src(&jpeg_, file.data(), file.size());
    jpeg_save_markers(&jpeg_, exif_marker, 0xFFFF);
    jpeg_read_header(&jpeg_, TRUE);
    Raster raster{jpeg_.image_height, jpeg_.image_width, jpeg_.num_components == 1 ? 1 : 3};
    if (jpeg_.out_color_space == JCS_UNKNOWN) refuse_as_damaged("JPEG", "it is not grey, colour or CMYK");
    for (jpeg_saved_marker_ptr marker = jpeg_.marker_list; marker != nullptr; marker = marker->next) {
      const ByteSpan block(marker->data, marker->data_length);
      if (!holds(block, 0, "Exif")) continue;
      raster.orientation = exif_orientation(block);
      break;
    }
    return raster;
  }

  void read_pixels(const Raster& raster, std::uint8_t* pixels) {
    jpeg_start_decompress(&jpeg_);
    std::vector<std::uint8_t> inks(jpeg_.out_color_space == JCS_CMYK ? raster.width * 4 : 0);
    for (Index y = 0; y < raster.height; ++y) {
      std::uint8_t* row = pixels + y * raster.row_length();
      JSAMPROW target = inks.empty() ? row : inks.data();
      jpeg_read_scanlines(&jpeg_, &target, 1);
      // CMYK is stored inverted, as Adobe writes it: red = (1 - cyan) (1 - black).
      for (std::size_t i = 0; i < inks.size(); i += 4) {
        for (int c = 0; c < 3; ++c) *row++ = (inks[i + c] * inks[i + 3] + 127) / 255;
      }
    }
  }

 private:
  jpeg_decompress_struct jpeg_{};
  jpeg_error_mgr errors_{};
  jpeg_progress_mgr progress_{};
};

struct Jpeg {
  static constexpr About about{.name = "jpeg", .summary = "Reads grey, colour and CMYK JPEG files, upright"};

  static bool recognises(const File& file) { return holds(file.bytes, 0, "\xff\xd8\xff"); }

  static void load(const File& file, Sample sample) {
    Decoder decoder;
    const Raster raster = decoder.read_header(file.bytes);
    put_decoded<std::uint8_t>(sample, raster, [&](std::uint8_t* pixels) { decoder.read_pixels(raster, pixels); });
  }
};

}  // namespace
}  // namespace engram

ENGRAM_LOADER(engram::Jpeg)
