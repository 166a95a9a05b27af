#include "onnx_writer.hpp"
#include "support/support.hpp"

#include <cmath>

namespace engram::test {
namespace {

using namespace onnx;
using Options = std::vector<std::pair<std::string, Value>>;

std::string network_file() { return build_folder() / "share/engram/models/dinov2-small.onnx"; }

Model trained(const Options& options, const Image& image) {
  return Model::train({"", {{"embed", options}, {"novelty", {{"form", "shared"}}}}, ""}, {.images = {image}});
}

struct Features {
  Shape shape;
  std::vector<float> values;
};

Features features(const Options& options, const Image& image) {
  const Record record = trained(options, image).run({.images = {image}}).at(0);
  return {record.array("key").shape(), record.array("key").floats()};
}

void expect_near(const std::vector<float>& actual, const std::vector<float>& expected) {
  ASSERT_EQ(actual.size(), expected.size());
  for (std::size_t i = 0; i < actual.size(); ++i) ASSERT_NEAR(actual[i], expected[i], 1e-5) << "at " << i;
}

// `fine` is the image, `coarse` its 2x2 averages, and `broken` cannot be computed.
std::string pyramid() {
  return model(
      input("image", {1, 3, 0, 0}) + node("Identity", {"image"}, "fine") +
      node("AveragePool", {"fine"}, "coarse", attribute("kernel_shape", {2, 2}) + attribute("strides", {2, 2})) +
      node("NoSuchOperator", {"coarse"}, "broken") + output("coarse") + output("broken"));
}

TEST(Embed, SaysHowToGetAMissingNetwork) {
  const Image image = random_image(4, 4, 1);
  EXPECT_TRUE(contains(error_of([&] { trained({{"network", "absent"}}, image); }), "./bootstrap models"));
  EXPECT_TRUE(contains(error_of([&] { trained({{"network", "absent.onnx"}}, image); }), "no file absent.onnx"));
}

TEST(Embed, RefusesAFileThatIsCutShort) {
  const Scratch scratch;
  const std::string whole = pyramid();
  for (std::size_t length = 0; length + 4 < whole.size(); length += 7) {
    const Options options{{"network", scratch.write("cut.onnx", whole.substr(0, length))}};
    EXPECT_TRUE(contains(error_of([&] { trained(options, random_image(4, 4, 1)); }), "not an ONNX file")) << length;
  }
}

TEST(Embed, ExplainsNetworksThatItCannotFeed) {
  const Scratch scratch;
  const auto refusal = [&](const std::string& network, const char* layers) {
    const Options options{{"network", scratch.write("n.onnx", network)}, {"layers", layers}};
    return error_of([&] { trained(options, random_image(4, 4, 1)); });
  };
  EXPECT_TRUE(contains(refusal(pyramid(), "medium"), "no layer 'medium'. Name one of its outputs (coarse, broken)"));
  EXPECT_TRUE(
      contains(refusal(model(input("a", {1, 9}) + node("Relu", {"a"}, "b") + output("b")), ""), "input is 1x9"));
  const std::string sum = input("a", {1, 3, 4, 4}) + input("b", {1, 3, 4, 4}) + node("Add", {"a", "b"}, "c");
  EXPECT_TRUE(contains(refusal(model(sum + output("c")), ""), "need 2 inputs"));
}

// These need what ./bootstrap models provides.
class EmbedOnData : public testing::Test {
 protected:
  void SetUp() override { ENGRAM_NEEDS(network_file()); }

  // A network that is given the 4x6 picture's own values. Later options replace earlier ones.
  Options plain(const std::string& network, const Options& more = {}) const {
    StageSpec stage{"embed", {{"network", scratch.write("n.onnx", network)}, {"mean", "0"}, {"std", "1"}}};
    for (const auto& [name, value] : Options{{"width", 6.0}, {"height", 4.0}}) stage.set(name, value);
    for (const auto& [name, value] : more) stage.set(name, value);
    return stage.options;
  }

  Scratch scratch;
  Image image = random_image(4, 6, 1, "", 3);
  std::vector<float> pixels = image.pixels.floats();
};

TEST_F(EmbedOnData, NormalisesEachChannelInTheNetworksOrder) {
  const Options options{{"layers", "fine"}, {"order", "bgr"}, {"mean", "0.1, 0.2, 0.3"}, {"std", "1,2,4"}};
  std::vector<float> expected;
  for (std::size_t i = 0; i < pixels.size(); i += 3) {
    expected.insert(expected.end(), {pixels[i + 2] - 0.1F, (pixels[i + 1] - 0.2F) / 2, (pixels[i] - 0.3F) / 4});
  }
  expect_near(features(plain(pyramid(), options), image).values, expected);
  EXPECT_TRUE(contains(error_of([&] { trained(plain(pyramid(), {{"mean", "1,2"}}), image); }), "or three"));
  EXPECT_TRUE(contains(error_of([&] { trained(plain(pyramid(), {{"std", "0"}}), image); }), "above 0"));
}

TEST_F(EmbedOnData, StacksLayersOnTheFinestGrid) {
  const Features first = features(plain(pyramid()), image);
  ASSERT_EQ(first.shape, Shape({2, 3, 3}));
  EXPECT_NEAR(first.values[0], (pixels[0] + pixels[3] + pixels[18] + pixels[21]) / 4, 1e-6);

  const Features both = features(plain(pyramid(), {{"layers", "coarse,fine"}}), image);
  ASSERT_EQ(both.shape, Shape({4, 6, 6}));
  EXPECT_NEAR(both.values[6], 0.75 * first.values[0] + 0.25 * first.values[3], 1e-6);
  EXPECT_NEAR(both.values[9], pixels[3], 1e-6);
}

TEST_F(EmbedOnData, ReducesFeatures) {
  std::vector<float> means(3);
  std::vector<float> greys(24);
  for (std::size_t i = 0; i < pixels.size(); ++i) {
    means[i % 3] += pixels[i];
    greys[i / 3] += pixels[i] / 3;
  }
  const float length = std::hypot(means[0], means[1], means[2]);
  for (float& mean : means) mean /= length;
  expect_near(features(plain(pyramid(), {{"pool", true}, {"unit_length", true}}), image).values, means);
  expect_near(features(plain(pyramid(), {{"layers", "fine"}, {"channels", 1.0}}), image).values, greys);
}

TEST_F(EmbedOnData, ReadsChannelsLastNetworksAndTokens) {
  const std::string network =
      model(input("image", {0, 4, 6, 3}) + integers("rows", {1, 24, 3}) + integers("pads", {0, 1, 0, 0, 0, 0}) +
            node("Relu", {"image"}, "grid") + node("Reshape", {"grid", "rows"}, "patches") +
            node("Pad", {"patches", "pads"}, "tokens") + output("tokens"));
  for (const char* layer : {"grid", "tokens"}) {
    const Features found = features(plain(network, {{"layers", layer}, {"width", "auto"}, {"height", "auto"}}), image);
    EXPECT_EQ(found.shape, Shape({4, 6, 3}));
    expect_near(found.values, pixels);
  }
  EXPECT_TRUE(contains(error_of([&] { trained(plain(network, {{"width", 8.0}}), image); }), "takes only 6"));
}

TEST_F(EmbedOnData, TwelveBitsInASixteenBitFileReachWhite) {
  std::vector<std::uint16_t> deep;
  for (float& pixel : pixels) {
    deep.push_back(static_cast<std::uint16_t>(pixel * 4095));
    pixel = static_cast<float>(deep.back()) / 4095;
  }
  const Image twelve = image_of(Array(deep.data(), Type::u16, {4, 6, 3}));
  expect_near(features(plain(pyramid(), {{"layers", "fine"}}), twelve).values, pixels);
}

TEST_F(EmbedOnData, AModelFollowsItsNetworkAndRefusesAnother) {
  const std::string model_file = scratch / "m.engram";
  const std::string picture = scratch.write("picture.ppm", image);
  trained(plain(pyramid()), image).save(model_file);
  fs::rename(scratch / "n.onnx", scratch / "moved.onnx");
  scratch.write("n.onnx", pyramid() + field(2, "another producer"));

  const Outcome refused = engram_cli({"run", model_file, picture});
  EXPECT_EQ(refused.status, 2);
  EXPECT_TRUE(contains(refused.err, "another network"));
  const Outcome moved = engram_cli({"run", model_file, picture, "--set", "embed.network=" + scratch / "moved.onnx"});
  EXPECT_EQ(moved.status, 0) << moved.err;
}

TEST_F(EmbedOnData, WeightsInAnotherFileAreUsedAndChecked) {
  const auto write_gain = [&](float gain) {
    scratch.write("n.data", std::string_view(reinterpret_cast<const char*>(&gain), sizeof gain));
  };
  const Options options = plain(model(input("image", {1, 3, 4, 6}) + floats_in_file("gain", {1}, "n.data") +
                                      node("Mul", {"image", "gain"}, "scaled") + output("scaled")));
  write_gain(2);
  EXPECT_NEAR(features(options, image).values[5], 2 * pixels[5], 1e-6);
  trained(options, image).save(scratch / "m.engram");
  write_gain(3);
  EXPECT_TRUE(
      contains(error_of([&] { Model::load(scratch / "m.engram").run({.images = {image}}); }), "another network"));
}

// The values are those of Transformers' Dinov2Model: bench/run deep:network.
TEST_F(EmbedOnData, DinoV2AgreesWithItsOriginalFramework) {
  std::vector<std::uint8_t> drawn;
  for (int y = 0; y < 70; ++y) {
    for (int x = 0; x < 98; ++x) {
      for (int channel = 0; channel < 3; ++channel) drawn.push_back((x * x / 8 + 3 * y + x * y / 16 * channel) % 256);
    }
  }
  const Image picture = image_of(Array(drawn.data(), Type::u8, {70, 98, 3}));
  const auto expect = [&](const char* layer, const Shape& shape, std::array<double, 3> pinned) {
    const Features found = features({{"layers", layer}, {"width", 98.0}, {"height", 70.0}}, picture);
    ASSERT_EQ(found.shape, shape);
    EXPECT_NEAR(found.values.front(), pinned[0], 1e-3) << layer;
    EXPECT_NEAR(found.values[found.values.size() / 3 + 1], pinned[1], 1e-3) << layer;
    EXPECT_NEAR(found.values.back(), pinned[2], 1e-3) << layer;
  };
  expect("block9", {5, 7, 384}, {0.1789, -2.338, -13.9539});
  expect("embedding", {1, 1, 384}, {-0.0757, 0.3556, -0.2202});
}

TEST_F(EmbedOnData, WhatLiesUnderAMaskChangesNoFeature) {
  std::vector<std::uint8_t> mask(Shape({50, 60}).count());
  const Image clean = random_image(50, 60, 2);
  const auto values = clean.pixels.values<std::uint8_t>();
  std::vector<std::uint8_t> marked(values.begin(), values.end());
  for (int i = 0; i < 13 * 60; ++i) mask[i] = marked[i] = 255;
  const auto masked = [&](Image picture) {
    picture.mask = Array(mask.data(), Type::u8, {50, 60, 1});
    return features({{"layers", "block1"}, {"width", 56.0}, {"height", 56.0}}, picture).values;
  };
  EXPECT_EQ(masked(clean), masked(image_of(Array(marked.data(), Type::u8, {50, 60, 1}))));
}

}  // namespace
}  // namespace engram::test
