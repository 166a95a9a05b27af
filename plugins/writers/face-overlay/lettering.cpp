#include "lettering.hpp"

#include <engram/error.hpp>

#include <ft2build.h>
#include FT_FREETYPE_H

#include <boost/locale/encoding_utf.hpp>
#include <opencv2/core.hpp>

#include <memory>

namespace engram {

cv::Mat lettering(const std::string& font_file, const std::string& text, int height) {
  FT_Library library = nullptr;
  FT_Init_FreeType(&library);
  const std::unique_ptr<FT_LibraryRec_, decltype(&FT_Done_FreeType)> owner(library, FT_Done_FreeType);
  FT_Face font = nullptr;
  if (FT_New_Face(library, font_file.c_str(), 0, &font) != 0) {
    throw Error("the font " + font_file + " cannot be read. Build or install Engram again");
  }
  FT_Set_Pixel_Sizes(font, 0, height * 3 / 4);

  constexpr std::size_t most_letters = 60;
  const std::u32string letters = boost::locale::conv::utf_to_utf<char32_t>(text).substr(0, most_letters);
  cv::Mat line = cv::Mat::zeros(height, height * (2 * static_cast<int>(letters.size()) + 1), CV_8U);
  const int margin = height / 5;
  int pen = margin;
  for (const char32_t letter : letters) {
    if (FT_Load_Char(font, letter, FT_LOAD_RENDER) != 0) continue;
    const FT_GlyphSlotRec& glyph = *font->glyph;
    const cv::Rect place(pen + glyph.bitmap_left, height * 3 / 4 - glyph.bitmap_top,
                         static_cast<int>(glyph.bitmap.width), static_cast<int>(glyph.bitmap.rows));
    if (const cv::Rect shown = place & cv::Rect({}, line.size()); !shown.empty()) {
      const cv::Mat ink(place.size(), CV_8U, glyph.bitmap.buffer, glyph.bitmap.pitch);
      line(shown) += ink(shown - place.tl());
    }
    pen += static_cast<int>(glyph.advance.x / 64);
  }
  return line.colRange(0, std::min(pen + margin, line.cols));
}

}  // namespace engram
