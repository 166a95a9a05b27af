#include <engram/writer.hpp>

#include "support/encoding.hpp"

namespace engram {

struct GlyphFile {
  static constexpr About about{.name = "glyph-file", .summary = "Writes a recalled glyph as a text file"};

  static void describe(Schema& schema) {
    schema.input("recall", "The glyph as text");
    schema.file("glyph", "The recalled glyph, where it is small enough to be shown");
  }

  static void write(Samples samples, Destination out) {
    for (const Sample& sample : samples) {
      const Array glyph = sample.find("recall");
      if (glyph) write_file(out.path(sample, "glyph", "txt"), glyph.text());
    }
  }
};

}  // namespace engram

ENGRAM_WRITER(engram::GlyphFile)
