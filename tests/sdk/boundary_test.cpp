// The plugin boundary, and the commands that list and write plugins.
#include "model/safetensors.hpp"
#include "support/support.hpp"

namespace engram::test {
namespace {

class Boundary : public testing::Test {
 protected:
  Boundary() {
    scratch.write("train/a/1.pgm", "P2 2 1 255 10 30 ");
    scratch.write("train/b/1.pgm", "P2 2 1 255 50 70 ");
  }

  std::string pipeline_of(const std::string& memory) const {
    return scratch.write("pipeline.toml", "[[stage]]\nplugin = \"" + memory + "\"\n");
  }
  // In the scratch folder.
  Outcome engram(const std::string& path, std::vector<std::string> arguments,
                 const std::string& variable = "A=") const {
    arguments.insert(arguments.begin(), {"env", "-C", scratch / "", "ENGRAM_PLUGIN_PATH=" + path, variable, program()});
    return execute(arguments);
  }
  static void expect_one_line(const Outcome& outcome, int status, const std::string& part) {
    EXPECT_EQ(outcome.status, status);
    EXPECT_EQ(lines_of(outcome.err).size(), 1) << outcome.err;
    EXPECT_TRUE(contains(outcome.err, part));
  }

  Scratch scratch;
  std::string sound = build_folder() / "tests" / "sound";
  std::string refused = build_folder() / "tests" / "refused";
};

TEST_F(Boundary, APluginInPlainCTrainsRunsAndConforms) {
  ASSERT_EQ(engram(sound, {"train", pipeline_of("plain-c"), "train", "-o", "m"}).status, 0);
  const auto records = engram(sound, {"run", "m", "train", "--format", "jsonl"}).records();
  ASSERT_EQ(records.size(), 2);
  EXPECT_EQ(records[0].number("score"), 20 - 40);
  EXPECT_EQ(records[1].number("score"), 60 - 40);
  EXPECT_EQ(engram(sound, {"check-plugin", "plain-c"}).status, 0);
  // Its table ends before `explain`, so what lies there must not be called.
  expect_one_line(engram(sound, {"info", "m", "--matrix"}), 2, "has no matrix");
}

TEST_F(Boundary, AnExceptionBecomesOneLine) {
  ASSERT_EQ(engram(sound, {"train", pipeline_of("faulty"), "train", "-o", "m"}).status, 0);
  expect_one_line(engram(sound, {"run", "m", "train/a"}, "FAULT=throws"), 1, "train/a/1.pgm: faulty: it went wrong");
  expect_one_line(engram(sound, {"run", "m", "train/a"}, "FAULT=throws a number"), 1,
                  "faulty: an exception of unknown");

  const std::string before_memory = scratch.write("t.toml", "[[stage]]\nplugin='faulty'\n[[stage]]\nplugin='olam'");
  expect_one_line(execute({"env", "ENGRAM_PLUGIN_PATH=" + sound, "KIND=transform", "FAULT=throws", program(), "train",
                           before_memory, scratch / "train/a", "-o", scratch / "other"}),
                  2, "faulty: it went wrong");
  EXPECT_FALSE(fs::exists(scratch / "other"));
}

TEST_F(Boundary, RefusedLibrariesAreListedAndNamedWithTheReason) {
  scratch.write("stray/text.so", std::string(200, 'x'));
  fs::copy_file(sound + "/plain-c.so", scratch / "stray/renamed.so");
  fs::create_symlink(build_folder() / "lib" / "libengram.so", scratch / "stray/foreign.so");
  const std::string path = refused + ":" + scratch / "stray";
  const std::map<std::string, std::string> reasons{{"newer-abi", "ABI version 2, but this Engram has version 1"},
                                                   {"missing-symbol", "undefined symbol: defined_nowhere"},
                                                   {"incomplete", "a function that its kind needs"},
                                                   {"foreign", "no symbol engram_plugin_entry"},
                                                   {"renamed", "Name the file plain-c.so"},
                                                   {"text", "cannot be opened as a plugin"}};
  const Outcome table = engram(path, {"plugins"});
  EXPECT_EQ(table.status, 0);
  std::map<std::string, std::string> listed;
  for (const Record& record : engram(path, {"plugins", "--format", "jsonl"}).records()) {
    if (const auto error = record.text("error")) listed[*record.text("name")] = *error;
  }
  EXPECT_EQ(listed.size(), reasons.size());
  for (const auto& [name, reason] : reasons) {
    EXPECT_TRUE(contains(listed[name], reason));
    EXPECT_TRUE(contains(table.out, reason));
    expect_one_line(engram(path, {"train", pipeline_of(name), "train", "-o", "m"}), 2, reason);
    expect_one_line(engram(path, {"plugins", name}), 2, name + ".so: ");
    expect_one_line(engram(path, {"check-plugin", name}), 2, reason);
  }
  // They stand in the way of nothing else.
  EXPECT_EQ(engram(path, {"train", "olam", "train", "-o", "m"}).status, 0);
}

TEST_F(Boundary, TheFirstLibraryOfANameShadowsTheOthers) {
  fs::create_directory(scratch / "first");
  fs::copy_file(sound + "/plain-c.so", scratch / "first/plain-c.so");
  const std::string path = scratch / "first:" + sound;
  const Outcome listing = engram(path, {"plugins"}, "ANNOUNCE=1");
  EXPECT_TRUE(contains(listing.out, sound + "/plain-c.so  shadowed by " + scratch / "first/plain-c.so"));
  EXPECT_EQ(listing.err, "plain-c was opened\n");
  EXPECT_EQ(engram(path, {"plugins", "plain-c", "--format", "jsonl"}).records().at(0).text("file"),
            scratch / "first/plain-c.so");
}

TEST_F(Boundary, TheWorkingDirectoryIsNeverSearched) {
  fs::copy_file(sound + "/plain-c.so", scratch / "plain-c.so");
  for (const std::string path : {"", ":", "/nowhere:", "::/nowhere"}) {
    expect_one_line(engram(path, {"train", pipeline_of("plain-c"), "train", "-o", "m"}, "ANNOUNCE=1"), 2,
                    "there is no plugin 'plain-c'");
    EXPECT_EQ(engram(path, {"plugins"}, "ANNOUNCE=1").err, "");
  }
  EXPECT_EQ(engram(".", {"plugins", "plain-c"}, "ANNOUNCE=1").err, "plain-c was opened\n");
}

TEST_F(Boundary, NoSystemLibraryIsTakenFromTheWorkingDirectory) {
  for (const char* name : {"libstdc++.so.6", "libopenblas.so.0", "libdeflate.so.0"}) scratch.write(name, "no library");
  const Outcome training = engram("", {"train", "olam", "train", "-o", "m"});
  EXPECT_EQ(training.status, 0) << training.err;
}

TEST_F(Boundary, NeitherAModelNorAPipelineCanNameALibrary) {
  ASSERT_EQ(engram(sound, {"train", pipeline_of("plain-c"), "train", "-o", "m"}).status, 0);
  EXPECT_FALSE(contains(read(scratch / "m"), "plain-c.so"));
  fs::copy_file(sound + "/plain-c.so", scratch / "plain-c.so");
  for (const std::string& name : {sound + "/plain-c.so", sound + "/plain-c", std::string("./plain-c"),
                                  std::string("plain-c.so"), std::string("../../../tests/sound/plain-c")}) {
    host::TensorFile file = host::read_tensor_file(scratch / "m");
    file.metadata["pipeline"] = read(pipeline_of(name));
    host::write_tensor_file(scratch / "edited", file);
    expect_one_line(engram("", {"run", "edited", "train"}, "ANNOUNCE=1"), 2, "there is no plugin");
    expect_one_line(engram("", {"train", pipeline_of(name), "train", "-o", "x"}, "ANNOUNCE=1"), 2,
                    "there is no plugin");
  }
}

TEST_F(Boundary, APluginIsDescribedByItsDeclarations) {
  const Outcome described = engram(sound, {"plugins", "faulty", "--format", "jsonl"});
  EXPECT_TRUE(contains(described.out, R"("name":"level","default":"1","values":"a whole number from 0")"));
  EXPECT_TRUE(contains(described.out, R"({"name":"nearest","role":"field","help":"The first label"})"));
  EXPECT_EQ(described.records().at(0).text("kind"), "memory");
  expect_one_line(engram(sound, {"plugins", "fautly"}), 2, "Did you mean 'faulty'?");
}

TEST_F(Boundary, NewPluginRefusesBadNamesAndOverwritesNothing) {
  for (const std::string name : {"Upper", "9lives", "two words", "a;b", "."})
    expect_one_line(engram("", {"new-plugin", name, "--kind", "memory"}), 2, "a plugin cannot be named");
  expect_one_line(engram("", {"new-plugin", "olam", "--kind", "writer"}), 2, "has a memory named 'olam'");
  expect_one_line(engram("", {"new-plugin", "mine"}), 2, "--kind");
  scratch.write("mine/mine.cpp", "my work");
  expect_one_line(engram("", {"new-plugin", "mine", "--kind", "loader"}), 2, "exists already");
  EXPECT_EQ(read(scratch / "mine/mine.cpp"), "my work");
}

TEST_F(Boundary, TheReferencePageIsCurrent) {
  const Outcome outcome = execute({"python3", source_folder() / "tools" / "reference.py", program(), "--check"});
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
}

}  // namespace
}  // namespace engram::test
