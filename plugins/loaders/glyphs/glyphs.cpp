// Glyphs typed as text, a line a row. Blank lines separate the glyphs of one file; spaces count for nothing.
#include <engram/loader.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace engram {
namespace {

constexpr std::string_view ink = "#*@";    // @ is ink that noise added
constexpr std::string_view paper = ".Oo";  // O is ink that noise removed
constexpr char unknown = '?';
constexpr std::size_t largest_file = 16 << 20;

bool is_ink(char mark) { return ink.find(mark) != std::string_view::npos; }
bool is_cell(char mark) { return is_ink(mark) || mark == unknown || paper.find(mark) != std::string_view::npos; }

// White space, and the bytes of a byte-order mark or a no-break space. Cells are ASCII, so with the zero byte in this
// list UTF-16 reads the same as UTF-8.
bool is_filler(char mark) {
  using namespace std::string_view_literals;
  return " \t\r\n\0\x1A\xEF\xBB\xBF\xFE\xFF\xC2\xA0"sv.find(mark) != std::string_view::npos;
}

struct Glyph {
  std::string cells;
  Index width = 0;
};

class GlyphFile {
 public:
  explicit GlyphFile(std::string_view text) {
    const char line_end = text.find('\n') == std::string_view::npos ? '\r' : '\n';
    bool between_glyphs = true;
    for (Index line = 1; !text.empty(); ++line) {
      std::string row(text.substr(0, text.find(line_end)));
      text.remove_prefix(std::min(row.size() + 1, text.size()));
      std::erase_if(row, is_filler);
      if (!row.empty()) {
        if (between_glyphs) glyphs_.push_back({"", std::ssize(row)});
        append(row, line);
      }
      between_glyphs = row.empty();
    }
  }

  Index count() const { return std::ssize(glyphs_); }

  void read(Index index, Sample sample) const {
    const auto& [cells, width] = glyphs_.at(index);
    const Index height = std::ssize(cells) / width;
    std::ranges::transform(cells, put_image<std::uint8_t>(sample, height, width, 1).begin(),
                           [](char mark) { return is_ink(mark) ? 255 : 0; });
    if (cells.find(unknown) == std::string::npos) return;
    std::ranges::transform(cells, sample.put<std::uint8_t>("mask", {height, width, 1}).begin(),
                           [](char mark) { return mark == unknown ? 255 : 0; });
  }

 private:
  void append(const std::string& row, Index line) {
    if (const auto odd = std::ranges::find_if_not(row, is_cell); odd != row.end()) {
      throw Error(fmt::format("line {}: cell {} is not a glyph's. Use # or * for ink, . for paper and ? for missing",
                              line, odd - row.begin() + 1));
    }
    if (std::ssize(row) != glyphs_.back().width) {
      throw Error(fmt::format("line {} has {} cells, but the glyph's first row has {}. Fill each row with . for paper",
                              line, row.size(), glyphs_.back().width));
    }
    glyphs_.back().cells += row;
  }

  std::vector<Glyph> glyphs_;
};

}  // namespace

struct Glyphs {
  static constexpr About about{.name = "glyphs", .summary = "Reads text: # * @ are ink, . O are paper, ? is missing"};

  // Mostly cells: prose is passed over, while a glyph with a slip in it is reported.
  static bool recognises(const File& file) {
    const std::string_view start = file.text().substr(0, 4096);
    const auto cells = std::ranges::count_if(start, is_cell);
    return 2 * cells > std::ssize(start) - std::ranges::count_if(start, is_filler);
  }

  static GlyphFile open(const File& file) {
    if (file.bytes.size() > largest_file) throw Error("a glyph file may have 16 MB at most. Split it");
    return GlyphFile(file.text());
  }
};

}  // namespace engram

ENGRAM_LOADER(engram::Glyphs)
