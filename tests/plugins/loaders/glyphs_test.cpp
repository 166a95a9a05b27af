#include "support/support.hpp"

namespace engram::test {
namespace {

using namespace std::string_literals;

TEST(Glyphs, ReadTheSameHoweverTheyAreSaved) {
  const Scratch scratch;
  for (const std::string& text :
       {"#..\n.##\n"s, "*..\n.**"s, "@O.\n.#@\n"s, "#..\r\n.##\r\n"s, "#..\r.##\r"s, "\xEF\xBB\xBF#..\n.##\n"s,
        "\n\n  #..  \n\t.##\n \n\n"s, "# . .\n. # #\n"s, "\xFF\xFE#\0.\0.\0\r\0\n\0.\0#\0#\0\r\0\n\0"s}) {
    const Image image = load(scratch.write("glyph.txt", text));
    EXPECT_EQ(image.pixels.shape(), (Shape{2, 3, 1})) << text;
    EXPECT_EQ(image.pixels.floats(), (std::vector<float>{1, 0, 0, 0, 1, 1})) << text;
  }
}

TEST(Glyphs, SlipsAreReportedWithTheirLine) {
  const Scratch scratch;
  EXPECT_TRUE(contains(error_of([&] { load(scratch.write("a.txt", "###\n#.\n###\n")); }), "line 2 has 2 cells"));
  EXPECT_TRUE(contains(error_of([&] { load(scratch.write("b.txt", "###\n###\n#,#\n")); }), "line 3: cell 2"));
}

TEST(Glyphs, AreRecalledInTheTerminalAndAsFiles) {
  const Scratch scratch;
  const std::string t = "#####\n..#..\n..#..\n..#..\n";
  const std::string l = "#....\n#....\n#....\n#####\n";
  scratch.write("stored/letters.txt", t + "\n" + l);
  scratch.write("stored/README.txt", "# Letters\n\nOur own... Two of them.\n");
  const std::string keys = scratch.write("keys.txt", "##O##\n..#..\n?????\n?????\n\n?????\n#..@.\n#....\n####O\n");

  for (const char* pipeline : {"hebb", "hopfield"}) {
    ASSERT_EQ(engram_cli({"train", pipeline, scratch / "stored", "-o", scratch / "m.engram"}).status, 0);
    const Outcome run = engram_cli({"run", scratch / "m.engram", keys, "-o", scratch / "out"});
    EXPECT_TRUE(contains(run.out, "\n" + t));
    EXPECT_TRUE(contains(run.out, "\n" + l));
    EXPECT_EQ(read(scratch / "out/glyph/keys-0000.txt"), t);
    EXPECT_EQ(load(scratch / "out/reconstruction/keys-0001.png").pixels.floats(),
              load(scratch.write("l.txt", l)).pixels.floats());
  }
}

}  // namespace
}  // namespace engram::test
