#include "support/support.hpp"

namespace engram::test {
namespace {

const std::string two_stages = "[[stage]]\nplugin = \"digitize\"\n[[stage]]\nplugin = \"olam\"\n";

Model trained(const Pipeline& pipeline) {
  return Model::train(pipeline, {.images = {random_image(4, 6, 1, "a"), random_image(4, 6, 2, "b")}});
}

std::string refusal(const std::string& toml) {
  return error_of([&] { trained(Pipeline::parse(toml, "mine.toml")); });
}

TEST(Pipelines, MisspellingsGetTheNearestName) {
  EXPECT_TRUE(contains(error_of([] { Pipeline::find("projecton"); }), "'projection'?"));
  EXPECT_TRUE(contains(refusal("[[stage]]\nplugin = \"olan\""), "'olam'?"));
  EXPECT_TRUE(contains(refusal(two_stages + "rigde = 1"), "'ridge'?"));
  EXPECT_TRUE(contains(refusal("[[stages]]\nplugin = \"olam\""), "'stage'?"));
  EXPECT_TRUE(contains(error_of([] { Pipeline::find("olam").set("digitise.width", 3.0); }), "'digitize'?"));
}

TEST(Pipelines, BadValuesNameTheOptionTheValueAndTheRule) {
  for (const char* value : {"0", "2.5", "wide", "1e30", "nan"}) {
    const std::string error = error_of([&] { trained(Pipeline::find("olam").set("digitize.width", value)); });
    EXPECT_TRUE(contains(error, std::string("digitize.width is '") + value + "', but must be a whole number from 1"));
  }
  EXPECT_TRUE(contains(refusal(two_stages + "ridge = [1]"), "mine.toml: line 5"));
}

TEST(Pipelines, StagesMustBeInOrderAndFed) {
  EXPECT_TRUE(contains(refusal("[[stage]]\nplugin = \"digitize\""), "no memory"));
  EXPECT_TRUE(contains(refusal(two_stages + two_stages), "out of place"));
  EXPECT_TRUE(contains(refusal(two_stages + "[[stage]]\nplugin = \"map\""), "map needs 'map'"));
}

TEST(Pipelines, TheResolvedPipelineRecordsAutomaticSettingsAndIsAFixedPoint) {
  Pipeline pipeline = Pipeline::find("olam");
  pipeline.description = "quotes \" and \\ and\nlines, é";
  const std::string resolved = trained(pipeline).pipeline().toml();
  EXPECT_TRUE(contains(resolved, "width = 6\nheight = 4\n"));
  EXPECT_EQ(Pipeline::parse(resolved, "").description, pipeline.description);
  EXPECT_EQ(trained(Pipeline::parse(resolved, "")).pipeline().toml(), resolved);
}

TEST(Pipelines, FilesAsWindowsSavesThemReadTheSame) {
  const Scratch scratch;
  const std::string expected = Pipeline::parse(two_stages, "").toml();
  std::string crlf;
  std::string utf16 = "\xFF\xFE";
  for (const char letter : two_stages) crlf += letter == '\n' ? "\r\n" : std::string(1, letter);
  for (const char letter : crlf) utf16 += {letter, '\0'};
  for (const std::string& text : {crlf, "\xEF\xBB\xBF" + crlf, utf16}) {
    EXPECT_EQ(Pipeline::find(scratch.write("mine.toml", text)).toml(), expected);
  }
}

TEST(Pipelines, LimitsAreRefused) {
  const Scratch scratch;
  EXPECT_TRUE(contains(error_of([&] { Pipeline::find(scratch.write("long.toml", std::string(2 << 20, '#'))); }),
                       "over the limit"));
  std::string many;
  for (int i = 0; i < 40; ++i) many += two_stages;
  EXPECT_TRUE(contains(refusal(many), "over the limit"));
  EXPECT_TRUE(contains(refusal("a = " + std::string(100'000, '[')), "mine.toml: line 1"));
  std::string dotted = "a";
  for (int i = 0; i < 10'000; ++i) dotted += ".a";
  EXPECT_TRUE(contains(refusal(dotted + " = 1"), "mine.toml: line 1"));
  EXPECT_TRUE(contains(refusal(dotted + ".a = 1"), "over the limit"));
}

TEST(Pipelines, OnlyAdjustableOptionsChangeAfterTraining) {
  Model model = trained(Pipeline::find("olam"));
  EXPECT_TRUE(contains(error_of([&] { model.set("digitize.width", 3.0); }), "fixed by training"));
  model.set("top", 2.0);
  EXPECT_TRUE(contains(model.run({.images = {random_image(4, 6, 1)}}).at(0).json(), "\"b\""));
}

}  // namespace
}  // namespace engram::test
