// Netpbm files: P1 to P3 are bits, greys and colours as text, P4 to P6 the same in binary, and P7 has named fields.
#include "scanner.hpp"
#include "support/decoding/raster.hpp"

namespace engram {
namespace {

struct Frame {
  char kind = 0;
  Raster raster;
  std::uint32_t maxval = 1;
  std::string_view data;

  bool as_text() const { return kind <= '3'; }
  bool bitmap() const { return kind == '1' || kind == '4'; }
  Index row_bytes() const {
    return kind == '4' ? (raster.width + 7) / 8 : raster.row_length() * (maxval > 255 ? 2 : 1);
  }
};

bool starts_frame(std::string_view text) {
  if (text.size() < 3 || text[0] != 'P' || text[1] < '1' || text[1] > '7') return false;
  Scanner scanner{text.substr(2)};
  scanner.skip_blanks();
  if (scanner.rest.size() == text.size() - 2) return false;
  return scanner.rest.empty() || (text[1] == '7' ? scanner.rest.substr(0, 1024).find("WIDTH") != std::string_view::npos
                                                 : scanner.rest[0] >= '0' && scanner.rest[0] <= '9');
}

void read_named_fields(Scanner& scanner, Frame& frame) {
  for (std::string_view field; (field = scanner.word()) != "ENDHDR";) {
    if (field == "WIDTH") frame.raster.width = scanner.number();
    if (field == "HEIGHT") frame.raster.height = scanner.number();
    if (field == "DEPTH") frame.raster.channels = scanner.number();
    if (field == "MAXVAL") frame.maxval = scanner.number();
  }
}

Frame read_frame(Scanner& scanner) {
  Frame frame;
  frame.kind = scanner.word(2).back();
  Raster& raster = frame.raster;
  if (frame.kind == '7') {
    read_named_fields(scanner, frame);
  } else {
    raster.width = scanner.number();
    raster.height = scanner.number();
    raster.channels = frame.kind == '3' || frame.kind == '6' ? 3 : 1;
    if (!frame.bitmap()) frame.maxval = scanner.number();
  }
  check_image_size(raster.height, raster.width);
  if (frame.maxval < 1 || frame.maxval > 65535) refuse_as_damaged("PNM image", "its maxval is not 1 to 65535");
  if (raster.channels < 1 || raster.channels > 4) refuse_as_damaged("PNM image", "its depth is not 1 to 4");

  // One blank ends the header. Two count as one if they are a Windows line end and the pixels then fill the file.
  const Index length = frame.as_text() ? raster.size() : raster.height * frame.row_bytes();
  if (scanner.rest.starts_with('#')) scanner.skip_to(scanner.rest.find_first_of("\r\n"));
  scanner.skip_to(scanner.rest.starts_with("\r\n") && std::ssize(scanner.rest) == length + 2 ? 2 : 1);
  if (std::ssize(scanner.rest) < length) refuse_as_cut("PNM image");
  frame.data = frame.as_text() ? scanner.rest : scanner.rest.substr(0, length);
  scanner.skip_to(frame.data.size());
  return frame;
}

template <class T>
void decode(const Frame& frame, T* pixels) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(frame.data.data());
  const Index count = frame.raster.size();
  const auto fill = [&](const auto& value_at) {
    for (Index i = 0; i < count; ++i) {
      const std::uint32_t value = value_at(i);
      if (value > frame.maxval) refuse_as_damaged("PNM image", "a pixel is above its maxval");
      pixels[i] = full_scale<T>(frame.bitmap() ? 1 - value : value, frame.maxval);  // a set bit is black
    }
  };
  if (frame.as_text()) {
    Scanner scanner{frame.data};
    fill([&](Index) { return frame.bitmap() ? scanner.number(1) : scanner.number(); });
  } else if (frame.bitmap()) {
    fill([&](Index i) {
      const Index x = i % frame.raster.width;
      return bytes[i / frame.raster.width * frame.row_bytes() + x / 8] >> (7 - x % 8) & 1;
    });
  } else if (frame.maxval == 255) {
    std::copy_n(bytes, count, pixels);
  } else {
    fill([&](Index i) { return sizeof(T) == 1 ? bytes[i] : bytes[2 * i] << 8 | bytes[2 * i + 1]; });
  }
}

struct Frames {
  std::vector<Frame> frames;

  Index count() const { return std::ssize(frames); }
  void read(Index index, Sample sample) const {
    const Frame& frame = frames[index];
    const auto fill = [&](auto* pixels) { decode(frame, pixels); };
    if (frame.maxval > 255) return put_decoded<std::uint16_t>(sample, frame.raster, fill);
    put_decoded<std::uint8_t>(sample, frame.raster, fill);
  }
};

struct Pnm {
  static constexpr About about{.name = "pnm", .summary = "Reads PBM, PGM, PPM and PAM files, with any maxval"};

  static bool recognises(const File& file) { return starts_frame(file.text()); }

  static Frames open(const File& file) {
    Frames found;
    for (Scanner scanner{file.text()}; starts_frame(scanner.rest); scanner.skip_blanks()) {
      found.frames.push_back(read_frame(scanner));
      check_image_count(found.count());
    }
    return found;
  }
};

}  // namespace
}  // namespace engram

ENGRAM_LOADER(engram::Pnm)
