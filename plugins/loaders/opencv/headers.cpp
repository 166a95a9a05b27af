#include "headers.hpp"

#include <boost/endian/conversion.hpp>

#include <algorithm>
#include <sstream>

namespace engram {
namespace {

using namespace std::string_view_literals;

// Numbers past the end of the file read as zero.
struct Fields {
  ByteSpan file;

  bool has(std::size_t at) const { return at + 4 <= file.size(); }
  Index big(std::size_t at) const { return has(at) ? boost::endian::load_big_u32(&file[at]) : 0; }
  Index little(std::size_t at) const { return has(at) ? boost::endian::load_little_s32(&file[at]) : 0; }
  Index little_short(std::size_t at) const { return little(at) & 0xFFFF; }
};

std::optional<Header> bmp_header(const Fields& fields) {
  const Index version = fields.little(14);  // the length of the second header
  if (version == 12) return Header{"BMP", fields.little_short(18), fields.little_short(20)};
  if (version < 16 || version > 124 || version % 4 != 0) return {};
  Header header{"BMP", fields.little(18), std::abs(fields.little(22))};
  const bool run_length_coded = fields.little(30) == 1 || fields.little(30) == 2;
  const Index row_bytes = std::abs(header.width) * fields.little_short(28) / 8;
  const Index pixel_bytes = run_length_coded ? fields.little(34) : capped_product({header.height, row_bytes});
  header.cut = fields.little(10) + pixel_bytes > std::ssize(fields.file);
  return header;
}

Header jpeg2000_header(const Fields& fields) {
  const std::size_t start = std::min(text_of(fields.file).find("\xff\x4f\xff\x51"), fields.file.size());
  const bool ends = text_of(fields.file.subspan(start)).rfind("\xff\xd9") != std::string_view::npos;
  return {"JPEG 2000 image", fields.big(start + 8) - fields.big(start + 16),
          fields.big(start + 12) - fields.big(start + 20), !ends};
}

std::istringstream words_after(ByteSpan file, std::string_view mark) {
  const std::size_t at = text_of(file).find(mark);
  return std::istringstream(at == std::string_view::npos ? ""
                                                         : std::string(text_of(file).substr(at + mark.size(), 64)));
}

}  // namespace

std::optional<Header> read_header(ByteSpan file) {
  const Fields fields{file};
  if (holds(file, 0, "BM")) return bmp_header(fields);
  if (holds(file, 0, "\0\0\0\x0cjP  "sv) || holds(file, 0, "\xff\x4f\xff\x51")) return jpeg2000_header(fields);
  if (holds(file, 0, "\x59\xa6\x6a\x95")) return Header{"Sun raster", fields.big(4), fields.big(8)};
  if (holds(file, 0, "PF\n") || holds(file, 0, "Pf\n")) {
    Header header{"PFM image"};
    if (words_after(file, "\n") >> header.width >> header.height) return header;
  }
  if (holds(file, 0, "#?RADIANCE") || holds(file, 0, "#?RGBE")) {
    Header header{"Radiance image"};
    std::string axis;
    words_after(file, "\n-Y ") >> header.height >> axis >> header.width;
    return header;
  }
  return {};
}

}  // namespace engram
