// check-plugin: each check fails for the fault that it looks for, and every built-in plugin passes them all.
#include "plugins/loaders/files.hpp"
#include "support/support.hpp"

#include <libheif/heif.h>

namespace engram::test {
namespace {

Outcome check_faulty(const std::string& kind, const std::string& fault) {
  const Scratch scratch;
  std::vector<std::string> command{"env",
                                   "ENGRAM_PLUGIN_PATH=" + (build_folder() / "tests" / "sound").string(),
                                   "TMPDIR=" + scratch / "",
                                   "KIND=" + kind,
                                   "FAULT=" + fault,
                                   program(),
                                   "check-plugin",
                                   "faulty",
                                   "--format",
                                   "jsonl"};
  if (kind == "loader") command.push_back(scratch.write("image", "Fifteen  pixels."));
  return execute(command);
}

// The checks with this result, a line each.
std::string checks_that(const std::string& result, const Outcome& outcome) {
  std::string checks;
  for (const Record& record : outcome.records()) {
    if (record.text("result") == result) checks += *record.text("check") + "\n";
  }
  return checks;
}

void expect_all_passed(const Outcome& outcome) {
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_GE(outcome.records().size(), 6);
  EXPECT_EQ(checks_that("failed", outcome) + checks_that("skipped", outcome), "") << outcome.out;
}

TEST(CheckPlugin, ASoundPluginOfEachKindPasses) {
  for (const char* kind : {"loader", "transform", "memory", "writer"}) expect_all_passed(check_faulty(kind, ""));
}

TEST(CheckPlugin, EachFaultFailsItsCheck) {
  const std::vector<std::array<std::string, 3>> cases{
      {"memory", "no help", "declarations"},
      {"memory", "bad default", "declarations"},
      {"memory", "throws", "runs"},
      {"memory", "NaN", "outputs are finite"},
      {"memory", "undeclared", "outputs are as declared"},
      {"memory", "withholds", "outputs are as declared"},
      {"memory", "unknown label", "outputs are as declared"},
      {"memory", "keeps state in a member", "reloaded equals fresh"},
      {"memory", "depends on the batch", "batch equals single"},
      {"memory", "races", "parallel equals serial"},
      {"memory", "trains differently each time", "parallel equals serial"},
      {"memory", "overwrites sums", "add equals retraining"},
      {"memory", "ignores weight", "forget equals retraining"},
      {"transform", "throws", "runs"},
      {"transform", "differs by instance", "reloaded equals fresh"},
      {"transform", "counts calls", "batch equals single"},
      {"transform", "races", "parallel equals serial"},
      {"transform", "divides by the width less one", "wrong shapes are refused"},
      {"writer", "writes nothing", "runs"},
      {"writer", "undeclared", "outputs are as declared"},
      {"writer", "counts calls", "batch equals single"},
      {"writer", "races", "parallel equals serial"},
      {"loader", "greedy", "runs"},
      {"loader", "throws", "runs"},
      {"loader", "differs by instance", "reloaded equals fresh"},
      {"loader", "counts calls", "batch equals single"},
      {"loader", "races", "parallel equals serial"},
      {"loader", "pads", "cut files are refused"}};
  for (const auto& [kind, fault, check] : cases) {
    const Outcome outcome = check_faulty(kind, fault);
    EXPECT_EQ(outcome.status, 1) << kind << " " << fault;
    EXPECT_TRUE(contains(checks_that("failed", outcome), check + "\n")) << kind << " " << fault;
  }
}

TEST(CheckPlugin, ACrashOrAReadPastTheEndNamesTheCheck) {
  const std::vector<std::array<std::string, 3>> cases{{"memory", "crashes", "runs"},
                                                      {"transform", "assumes a size", "wrong shapes are refused"},
                                                      {"loader", "reads past the end", "cut files are refused"}};
  for (const auto& [kind, fault, check] : cases) {
    const Outcome outcome = check_faulty(kind, fault);
    EXPECT_EQ(outcome.status, 1);
    EXPECT_EQ(outcome.err, "engram: faulty crashed in the check '" + check + "'.\n");
  }
}

TEST(CheckPlugin, WhatCouldNotBeRunIsNotCalledPassed) {
  for (const Outcome& outcome :
       {check_faulty("writer", "needs the unknown"), engram_cli({"check-plugin", "png", "--format", "jsonl"})}) {
    EXPECT_EQ(outcome.status, 0);
    EXPECT_EQ(checks_that("passed", outcome), "declarations\n");
    EXPECT_TRUE(contains(outcome.err, "could not be run"));
  }
}

TEST(CheckPlugin, AFaultyRequestIsNotThePluginsFailure) {
  EXPECT_EQ(engram_cli({"check-plugin", "olam", "--pipeline", "hebb"}).status, 2);
  EXPECT_EQ(engram_cli({"check-plugin", "olam", "no/such/folder"}).status, 2);
  EXPECT_EQ(engram_cli({"check-plugin", "png", "no/such/folder"}).status, 2);
}

void write_heic(const std::string& path) {
  constexpr int side = 64;
  heif_context* context = heif_context_alloc();
  heif_encoder* encoder = nullptr;
  heif_image* image = nullptr;
  ASSERT_EQ(heif_context_get_encoder_for_format(context, heif_compression_HEVC, &encoder).code, heif_error_Ok);
  heif_image_create(side, side, heif_colorspace_RGB, heif_chroma_interleaved_RGB, &image);
  heif_image_add_plane(image, heif_channel_interleaved, side, side, 8);
  int stride = 0;
  std::uint8_t* pixels = heif_image_get_plane(image, heif_channel_interleaved, &stride);
  for (int i = 0; i < side * stride; ++i) pixels[i] = static_cast<std::uint8_t>(i * i / 64);
  EXPECT_EQ(heif_context_encode_image(context, image, encoder, nullptr, nullptr).code, heif_error_Ok);
  EXPECT_EQ(heif_context_write_to_file(context, path.c_str()).code, heif_error_Ok);
  heif_image_release(image);
  heif_encoder_release(encoder);
  heif_context_free(context);
}

TEST(CheckPluginOnData, EveryBuiltInPluginPassesEveryCheck) {
  ENGRAM_NEEDS(data("formats"));
  ENGRAM_NEEDS(build_folder() / "share" / "engram" / "models");
  const Scratch made;
  made.write("a.npy", npy("|u1", "4, 8", std::string(32, 'x')));
  made.write("a.idx", idx({2, 4, 4}, std::string(16, 'x') + std::string(16, 'y')));
  write_heic(made / "a.heic");
  const std::string glyphs = source_folder() / "samples" / "experiments" / "letters" / "block";
  const std::vector files{made / "", glyphs, data("formats/mixed"), data("formats/dicom"), data("formats/nifti")};
  const std::string small_network = made.write(
      "deep.toml", Pipeline::find("deep-anomalies").set("embed.width", 56.0).set("embed.height", 56.0).toml());
  // Those that have nothing to say about the drawn images, or are slow at their usual size.
  const std::map<std::string, std::vector<std::string>> suited{{"find-faces", {data("faces94/train")}},
                                                               {"face-overlay", {data("faces94/train")}},
                                                               {"show-glyph", {glyphs}},
                                                               {"glyph-file", {glyphs}},
                                                               {"embed", {"--pipeline", small_network}},
                                                               {"surround", {"--pipeline", small_network}},
                                                               {"restore", {"--pipeline", "reconstruct"}}};

  const std::vector<Record> plugins = engram_cli({"plugins", "--format", "jsonl"}).records();
  EXPECT_GT(plugins.size(), 40);
  for (const Record& plugin : plugins) {
    const std::string name = *plugin.text("name");
    SCOPED_TRACE(name);
    std::vector<std::string> arguments = suited.contains(name) ? suited.at(name) : std::vector<std::string>();
    if (plugin.text("kind") == "loader") arguments = files;
    arguments.insert(arguments.begin(), {"check-plugin", name, "--format", "jsonl"});
    expect_all_passed(engram_cli(arguments));
  }
}

TEST(CheckPlugin, TheCentralMemoriesPassInTheirOtherForms) {
  const std::vector<std::array<std::string, 2>> cases{{"olam", "faces"},       {"olam", "characters"},
                                                      {"olam", "associate"},   {"novelty", "parts"},
                                                      {"novelty", "surfaces"}, {"novelty", "brain-mri"}};
  for (const auto& [memory, pipeline] : cases) {
    SCOPED_TRACE(pipeline);
    expect_all_passed(engram_cli({"check-plugin", memory, "--pipeline", pipeline, "--format", "jsonl"}));
  }
}

}  // namespace
}  // namespace engram::test
