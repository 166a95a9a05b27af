#include "support/decoding/raster.hpp"

#include <gif_lib.h>

#include <algorithm>

namespace engram {
namespace {

class Decoder {
 public:
  explicit Decoder(ByteSpan file) : unread_(file) {
    int error = 0;
    gif_ = DGifOpen(this, read_bytes, &error);
    if (gif_ == nullptr) refuse(error);
  }
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  ~Decoder() { DGifCloseFile(gif_, nullptr); }

  // Reads up to the first frame's pixels, and returns the canvas, in RGB and alpha.
  Raster read_header() {
    GifRecordType record = UNDEFINED_RECORD_TYPE;
    while (record != IMAGE_DESC_RECORD_TYPE) {
      check(DGifGetRecordType(gif_, &record));
      if (record == TERMINATE_RECORD_TYPE) refuse_as_damaged("GIF", "it holds no picture");
      if (record == EXTENSION_RECORD_TYPE) read_extension();
    }
    check(DGifGetImageDesc(gif_));
    const GifImageDesc& frame = gif_->Image;
    return {std::max(gif_->SHeight, frame.Top + frame.Height), std::max(gif_->SWidth, frame.Left + frame.Width), 4};
  }

  void read_pixels(const Raster& canvas, std::uint8_t* pixels) {
    const GifImageDesc& frame = gif_->Image;
    const ColorMapObject* colours = frame.ColorMap != nullptr ? frame.ColorMap : gif_->SColorMap;
    std::array<std::array<std::uint8_t, 4>, 256> palette{};
    for (int i = 0; i < 256; ++i) {
      const auto grey = static_cast<GifByteType>(i);
      const bool listed = colours != nullptr && i < colours->ColorCount;
      const GifColorType colour = listed ? colours->Colors[i] : GifColorType{grey, grey, grey};
      palette[i] = {colour.Red, colour.Green, colour.Blue, static_cast<std::uint8_t>(i == transparent_ ? 0 : 255)};
    }

    std::fill_n(pixels, canvas.size(), 0);  // transparent where the frame does not reach
    std::vector<GifPixelType> line(frame.Width);
    const auto read_rows = [&](int first, int step) {
      for (int y = first; y < frame.Height; y += step) {
        check(DGifGetLine(gif_, line.data(), frame.Width));
        std::uint8_t* out = pixels + ((frame.Top + y) * canvas.width + frame.Left) * 4;
        for (const GifPixelType entry : line) out = std::ranges::copy(palette[entry], out).out;
      }
    };
    if (!frame.Interlace) return read_rows(0, 1);
    for (const auto& [first, step] : {std::pair{0, 8}, {4, 8}, {2, 4}, {1, 2}}) read_rows(first, step);
  }

 private:
  static int read_bytes(GifFileType* gif, GifByteType* out, int wanted) {
    auto& self = *static_cast<Decoder*>(gif->UserData);
    self.cut_ = wanted > std::ssize(self.unread_);
    if (self.cut_) return 0;
    std::copy_n(self.unread_.data(), wanted, out);
    self.unread_ = self.unread_.subspan(wanted);
    return wanted;
  }

  [[noreturn]] void refuse(int error) const {
    if (cut_) refuse_as_cut("GIF");
    const char* reason = GifErrorString(error);
    refuse_as_damaged("GIF", reason != nullptr ? reason : "it does not decode");
  }
  void check(int status) const {
    if (status != GIF_OK) refuse(gif_->Error);
  }

  void read_extension() {
    int code = 0;
    GifByteType* block = nullptr;
    check(DGifGetExtension(gif_, &code, &block));
    GraphicsControlBlock control{};
    if (code == GRAPHICS_EXT_FUNC_CODE && block != nullptr &&
        DGifExtensionToGCB(block[0], block + 1, &control) == GIF_OK) {
      transparent_ = control.TransparentColor;
    }
    while (block != nullptr) check(DGifGetExtensionNext(gif_, &block));
  }

  ByteSpan unread_;
  bool cut_ = false;
  int transparent_ = NO_TRANSPARENT_COLOR;
  GifFileType* gif_ = nullptr;
};

struct Gif {
  static constexpr About about{.name = "gif", .summary = "Reads GIF files; of an animation, the first frame"};

  static bool recognises(const File& file) { return holds(file.bytes, 0, "GIF87a") || holds(file.bytes, 0, "GIF89a"); }

  static void load(const File& file, Sample sample) {
    Decoder decoder(file.bytes);
    const Raster canvas = decoder.read_header();
    put_decoded<std::uint8_t>(sample, canvas, [&](std::uint8_t* pixels) { decoder.read_pixels(canvas, pixels); });
  }
};

}  // namespace
}  // namespace engram

ENGRAM_LOADER(engram::Gif)
