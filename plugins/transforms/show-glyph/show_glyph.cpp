#include <engram/transform.hpp>

namespace engram {

// Puts a small recollection into the record as text, which the `glyphs` loader can read back.
struct ShowGlyph {
  static constexpr About about{.name = "show-glyph", .summary = "Shows a small recalled pattern as rows of # and ."};
  int largest = 64;
  bool bipolar = false;

  void describe(Schema& schema) {
    schema.option("largest", largest, "Patterns higher or wider than this are not shown").at_least(0).adjustable();
    schema.option("bipolar", bipolar, "The recollection runs from -1 (off) to 1 (on), instead of from 0");
    schema.optional_input("recollection", "The recalled pattern");
    schema.field("recall", "The recalled pattern, a line a row: # is on, . is off and ? is undecided");
  }

  void apply(Sample sample, Call /*call*/) const {
    const Array pattern = sample.find("recollection");
    if (!pattern || pattern.channels() != 1 || std::max(pattern.height(), pattern.width()) > largest) return;
    std::string text;
    const double middle = bipolar ? 0 : white_of(pattern.type()) / 2;
    for (Index i = 0; i < pattern.size(); ++i) {
      const double value = pattern.number(i);
      if (value == middle)
        text += '?';
      else
        text += value > middle ? '#' : '.';
      if ((i + 1) % pattern.width() == 0) text += '\n';
    }
    sample.put_text("recall", text);
  }
};

}  // namespace engram

ENGRAM_TRANSFORM(engram::ShowGlyph)
