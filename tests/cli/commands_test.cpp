// The command line's contract: records, messages, exit statuses and output files.
#include "support/support.hpp"

#include <set>

namespace engram::test {
namespace {

class Commands : public testing::Test {
 protected:
  void SetUp() override {
    scratch.write("in/a/1.pgm", random_image(8, 8, 1));
    scratch.write("in/a/1.pnm", random_image(8, 8, 2));
    scratch.write("in/b/1.pgm", random_image(8, 8, 3));
  }
  Outcome train(const char* pipeline) const { return engram_cli({"train", pipeline, in, "-o", model}); }
  static void expect_one_line(const Outcome& outcome, const std::string& part) {
    EXPECT_EQ(outcome.status, 2);
    EXPECT_EQ(outcome.out, "");
    EXPECT_EQ(lines_of(outcome.err).size(), 1) << outcome.err;
    EXPECT_TRUE(contains(outcome.err, part));
  }

  Scratch scratch;
  std::string in = scratch / "in";
  std::string model = scratch / "model.engram";
};

TEST_F(Commands, MistakesGetOneLineAndStatus2) {
  expect_one_line(engram_cli({"trian"}), "'train'?");
  expect_one_line(engram_cli({"train", "olam", in, "-o", model, "--skipbad"}), "'--skip-bad'?");
  expect_one_line(engram_cli({"train", "olam", in, "-o", model, "--set", "olam.rige=1"}), "'ridge'?");
  expect_one_line(engram_cli({"plugins", "olma"}), "'olam'?");
  expect_one_line(engram_cli({"train", "olam", in}), "--output");
  expect_one_line(engram_cli({"pipelines", "--format", "json"}), "'jsonl'?");
  fs::create_directory(scratch / "empty");
  expect_one_line(engram_cli({"train", "olam", scratch / "empty", "-o", model}), "empty: no images");
  expect_one_line(engram_cli({"run", model, in}), "model.engram: cannot open");
  expect_one_line(engram_cli({"run", scratch / "in/a/1.pgm", in}), "not an Engram model");
  expect_one_line(engram_cli({"train", "olam", in, "-o", scratch / "in/a/1.pgm"}), "is not a model");
}

TEST_F(Commands, LikelySlipsAreNoted) {
  ASSERT_EQ(train("projection").err, "");
  EXPECT_TRUE(contains(engram_cli({"evaluate", model, in}).err, "not damaged"));
  EXPECT_EQ(engram_cli({"evaluate", model, in, "--damage", "block"}).err, "");
  EXPECT_EQ(engram_cli({"add", model, scratch.write("in/good/1.pgm", random_image(8, 8, 4))}).err, "");
  EXPECT_TRUE(contains(engram_cli({"add", model, scratch / "in/a"}).err, "already held 2 of these 2"));
  EXPECT_TRUE(contains(train("novelty").err, "learnt as good too"));
  EXPECT_EQ(engram_cli({"train", "novelty", scratch / "in/good", "-o", model}).err, "");
  EXPECT_TRUE(contains(train("photos").err, "every image was left out"));
}

TEST_F(Commands, EveryCommandsHelpHasExamples) {
  for (const char* command : {"train", "run", "evaluate", "add", "forget", "info", "pipelines", "plugins"}) {
    const Outcome help = engram_cli({command, "--help"});
    EXPECT_EQ(help.status, 0);
    EXPECT_TRUE(contains(help.out.substr(help.out.find("Examples:\n")), std::string("engram ") + command));
  }
}

TEST_F(Commands, BadImagesStopTrainingButNotRunning) {
  ASSERT_EQ(train("olam").status, 0);
  const std::string before = read(model);
  scratch.write("in/a/cut.pgm", "P5 8 8 255\nxx");
  scratch.write("in/b/empty.png", "");

  const Outcome stopped = train("olam");
  EXPECT_EQ(stopped.status, 2);
  for (const char* part : {"cut.pgm: ", "empty.png: ", "--skip-bad"}) EXPECT_TRUE(contains(stopped.err, part));
  EXPECT_TRUE(read(model) == before);
  EXPECT_EQ(engram_cli({"train", "olam", in, "-o", model, "--skip-bad"}).status, 1);
  EXPECT_TRUE(read(model) == before);

  const Outcome run = engram_cli({"run", model, in, "--format", "jsonl"});
  EXPECT_EQ(run.status, 1);
  std::string labels;
  for (const Record& record : run.records()) labels += record.text("error") ? "!" : record.text("label").value_or("?");
  EXPECT_EQ(labels, "aa!b!");
}

TEST_F(Commands, OutputsNeverLandOnEachOtherOrOnInputsAndAreNotReadBack) {
  ASSERT_EQ(train("projection").status, 0);
  const std::string users_file = scratch.write("in/reconstruction/notes.txt", "mine");
  std::set<std::string> written;
  for (int round = 0; round < 2; ++round) {
    const auto records = engram_cli({"run", model, in, scratch / "in/b/1.pgm", "-o", in, "--format", "csv"});
    ASSERT_EQ(lines_of(records.out).size(), 5) << records.err;
  }
  for (const auto& entry : fs::recursive_directory_iterator(scratch / "in/reconstruction-2")) {
    if (entry.path().extension() == ".png")
      written.insert(entry.path().lexically_relative(scratch / "in/reconstruction-2"));
  }
  EXPECT_EQ(written, (std::set<std::string>{"1.png", "a/1.png", "a/1-2.png", "b/1.png"}));
  EXPECT_EQ(read(users_file), "mine");

  // Outputs that are named as inputs are inputs.
  const Outcome again = engram_cli({"run", model, scratch / "in/reconstruction-2/a", "-o", in});
  EXPECT_TRUE(contains(again.out, "reconstruction-3/1.png"));
}

TEST_F(Commands, NamesStayTextInSpreadsheetsAndTerminals) {
  scratch.write("in/=1+1/x.pgm", random_image(8, 8, 4));
  scratch.write("in/\x1b[2J\xc2\x9b\xe9/x.pgm", random_image(8, 8, 5));
  ASSERT_EQ(train("olam").status, 0);
  for (const char* format : {"table", "csv", "jsonl"}) {
    const Outcome run = engram_cli({"run", model, in, "--format", format});
    EXPECT_EQ(run.status, 0);
    EXPECT_EQ((run.out + engram_cli({"info", model, "--format", format}).out).find_first_of("\x1b\x9b\xe9"),
              std::string::npos);
  }
  EXPECT_TRUE(contains(engram_cli({"run", model, in, "--format", "csv"}).out, ",'=1+1,"));
}

TEST_F(Commands, StandardInputIsAnsweredBeforeItEnds) {
  ASSERT_EQ(train("olam").status, 0);
  const char* script = R"(coproc "$0" run "$1" - --format jsonl 2>/dev/null
    for path in "$2/b/1.pgm" absent.png "$2/a/1.pgm"; do
      echo "$path" >&"${COPROC[1]}"; read -r -t 60 line <&"${COPROC[0]}" || exit 9; printf '%s\n' "$line"
    done)";
  const auto records = execute({"bash", "-c", script, program(), model, in}).records();
  ASSERT_EQ(records.size(), 3);
  EXPECT_EQ(records[0].text("label"), "b");
  EXPECT_TRUE(records[1].text("error"));
  EXPECT_EQ(records[2].text("label"), "a");
}

TEST_F(Commands, LabelsThatDifferOnlyInCaseAreNamed) {
  const std::string list = scratch.write("list.csv", "in/a/1.pgm,Ana\nin/a/1.pnm,ana\nin/b/1.pgm,ben\n");
  EXPECT_TRUE(contains(engram_cli({"train", "olam", list, "-o", model}).err, "'Ana' and 'ana' are separate labels"));
}

TEST_F(Commands, ALabelIsOneHoweverItsAccentsAreEncoded) {
  const std::string typed = "Jos\u00E9";
  const std::string from_macos = "Jose\u0301";
  for (const std::string& spelling : {typed, from_macos}) {
    scratch.write("in/" + spelling + "/1.pgm", random_image(8, 8, 20 + spelling.size()));
  }
  for (const std::string& spelling : {typed, from_macos}) {
    ASSERT_EQ(train("olam").status, 0);
    const auto figures = engram_cli({"evaluate", model, scratch / ("in/" + spelling), "--format", "jsonl"}).records();
    EXPECT_EQ(figures.at(0).number("accuracy"), 1);
    const auto summary = engram_cli({"forget", model, "--label", spelling, "--format", "jsonl"}).records();
    EXPECT_EQ(summary.at(0).number("forgotten"), 2);
    EXPECT_EQ(read(model).find("Jos"), std::string::npos);
  }
}

TEST_F(Commands, AnomaliesFailOnRequest) {
  ASSERT_EQ(train("novelty").status, 0);
  const std::string strange = scratch.write("strange.pgm", random_image(8, 8, 9));
  EXPECT_EQ(engram_cli({"run", model, strange, "--threshold", "0.001"}).status, 0);
  EXPECT_EQ(engram_cli({"run", model, strange, "--threshold", "0.001", "--fail-on-anomaly"}).status, 3);
  EXPECT_EQ(engram_cli({"run", model, in, "--threshold", "0.001", "--fail-on-anomaly"}).status, 0);
}

TEST_F(Commands, TheModelIsTheSameOnAnyNumberOfThreads) {
  for (int i = 0; i < 450; ++i)
    scratch.write("in/c" + std::to_string(i % 7) + "/" + std::to_string(i) + ".pgm", random_image(24, 24, 10 + i));
  std::set<std::string> models;
  for (const char* threads : {"ENGRAM_THREADS=1", "ENGRAM_THREADS=5"}) {
    ASSERT_EQ(execute({"env", threads, program(), "train", "olam", in, "-o", model}).status, 0);
    models.insert(read(model));
  }
  EXPECT_EQ(models.size(), 1);
}

}  // namespace
}  // namespace engram::test
