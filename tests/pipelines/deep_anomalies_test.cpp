// The network takes a fifth of a second an image, so these use few. bench/run anomalib has the full figures.
#include "support/support.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace engram::test {
namespace {

std::string network_file() { return build_folder() / "share/engram/models/dinov2-small.onnx"; }

TEST(Surround, AddsAGaussianAverageAndLeavesOutWhatIsMissing) {
  constexpr int side = 41;
  constexpr int middle = side * side / 2;
  const Pipeline pipeline{"",
                          {{"digitize", {}},
                           {"novelty", {{"form", "position"}, {"center", true}}},
                           {"surround", {{"reach", 3.0 / side}, {"weight", 2.0}}}},
                          ""};
  const auto image = [](const std::vector<float>& pixels) {
    return image_of(Array(pixels.data(), Type::f32, {side, side, 1}));
  };
  std::vector<float> pixels(2 * middle + 1);
  const Model model = Model::train(pipeline, {.images = {image(pixels)}});

  pixels[middle] = 1;
  const std::vector<float> spread = model.run({.images = {image(pixels)}}).at(0).array("map").floats();
  const double peak = 1 / (2 * std::numbers::pi * 9);
  EXPECT_NEAR(spread[middle], 1 + 2 * peak, 1e-4);
  EXPECT_NEAR(spread[middle + 3], 2 * peak * std::exp(-0.5), 1e-4);

  std::ranges::fill(pixels, 0.25F);
  std::vector<std::uint8_t> mask(pixels.size());
  std::fill_n(mask.begin(), middle, 255);
  Image half = image(pixels);
  half.mask = Array(mask.data(), Type::u8, {side, side, 1});
  EXPECT_NEAR(model.run({.images = {half}}).at(0).array("map").floats()[middle], 0.75, 1e-5);
}

TEST(DeepAnomaliesOnData, OneGoodBottleTellsGoodFromBad) {
  ENGRAM_NEEDS(network_file());
  ENGRAM_NEEDS(data("bottle"));
  const auto first = [](const std::string& folder, int count) {
    Inputs inputs;
    for (int i = 0; i < count; ++i)
      inputs.paths.push_back(data("bottle/" + folder + "/00" + std::to_string(i) + ".jpg"));
    return inputs;
  };
  const Model model = Model::train(Pipeline::find("deep-anomalies"), first("train/good", 1));
  double highest_good = 0;
  for (const Record& good : model.run(first("test/good", 4))) {
    EXPECT_EQ(good.flag("anomalous"), false) << good.json();
    highest_good = std::max(highest_good, good.number("score").value_or(0));
  }
  for (const std::string kind : {"broken_large", "broken_small", "contamination"}) {
    const Record bad = model.run(first("test/" + kind, 1)).at(0);
    EXPECT_GT(bad.number("score"), highest_good) << kind;
    // One image gives a cautious threshold, which this small chip does not reach.
    EXPECT_TRUE(bad.flag("anomalous") == true || kind == "broken_small") << bad.json();
    const auto map = bad.array("map").values<float>();
    const Image truth = load(data("bottle/ground_truth/" + kind + "/000_mask.png"));
    ASSERT_EQ(truth.pixels.size(), std::ssize(map));
    EXPECT_GT(truth.pixels.number(std::ranges::max_element(map) - map.begin()), 0) << kind;
  }
}

TEST(DeepFeaturesOnData, TheGuidesPipelineNamesPeopleFromOnePhotoEach) {
  ENGRAM_NEEDS(network_file());
  ENGRAM_NEEDS(data("orl"));
  const std::string guide = read(source_folder() / "docs/deep-features.md");
  const std::size_t start = guide.find("```toml\n") + 8;
  const Pipeline pipeline = Pipeline::parse(guide.substr(start, guide.find("```", start) - start), "the guide");

  Inputs stored;
  Inputs shown;
  for (const std::string person : {"s1", "s2", "s3", "s4"}) {
    stored.paths.push_back(data("orl/train/" + person + "/1.pgm"));
    shown.paths.push_back(data("orl/test/" + person + "/6.pgm"));
  }
  const std::vector<Record> records = Model::train(pipeline, stored).run(shown);
  ASSERT_EQ(records.size(), 4);
  for (int i = 0; i < 4; ++i) EXPECT_EQ(records[i].text("nearest"), "s" + std::to_string(i + 1));
}

}  // namespace
}  // namespace engram::test
