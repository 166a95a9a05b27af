#include "support/support.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace engram::test {
namespace {

constexpr int width = 200;
constexpr int height = 180;

// An oval head with a bright scalp, a dark skull and dark ventricles, and perhaps bright spots.
struct Phantom {
  double turn = 0;
  double shift = 0;
  std::vector<double> spots{};  // their distances from the midline

  std::array<double, 2> place_of(double across) const {
    return {width / 2.0 + shift + across * std::cos(turn), height / 2.0 + across * std::sin(turn)};
  }

  std::vector<std::uint8_t> draw(unsigned seed) const {
    std::mt19937 random(seed);
    std::vector<std::uint8_t> pixels;
    const auto [centre_x, centre_y] = place_of(0);
    for (int y = 0; y < height; ++y) {
      for (int x = 0; x < width; ++x) {
        const double across = (x - centre_x) * std::cos(turn) + (y - centre_y) * std::sin(turn);
        const double along = (y - centre_y) * std::cos(turn) - (x - centre_x) * std::sin(turn);
        const double out = std::hypot(across / 62, along / 78);
        unsigned level = std::hypot(across / 8, along / 25) < 1 ? 25 : 80;
        if (out > 0.88) level = 20;
        if (out > 0.94) level = out > 1 ? 0 : 160;
        for (const double spot : spots) level += std::hypot(across - spot, along) < 10 ? 45 : 0;
        pixels.push_back(level + random() % 12);
      }
    }
    return pixels;
  }
  Image image(unsigned seed) const { return image_of(Array(draw(seed).data(), Type::u8, {height, width, 1})); }
};

Model trained_on(int count) {
  Inputs normal;
  for (int i = 0; i < count; ++i) normal.images.push_back(Phantom{0.03 * (i % 5 - 2), i - 5.0}.image(i));
  return Model::train(Pipeline::find("brain-mri"), normal);
}

Record answer(const Model& model, const Image& image) { return model.run({.images = {image}}).at(0); }

TEST(BrainMri, FindsAOneSidedSpotWhereItIsInAnyPose) {
  const Model model = trained_on(10);
  for (const double turn : {-0.3, 0.0, 0.25}) {
    const Phantom ill{turn, 40 * turn, {turn < 0 ? -30.0 : 30.0}};
    const Record record = answer(model, ill.image(20));
    EXPECT_EQ(record.flag("anomalous"), true);
    const auto map = record.array("map").values<float>();
    ASSERT_EQ(map.size(), width * height);
    const auto [row, column] = std::div(static_cast<int>(std::ranges::max_element(map) - map.begin()), width);
    const auto [x, y] = ill.place_of(ill.spots[0]);
    EXPECT_LT(std::hypot(column - x, row - y), 5) << turn;
    EXPECT_EQ(answer(model, Phantom{turn, 40 * turn}.image(21)).flag("anomalous"), false) << turn;
  }
}

TEST(BrainMri, OneNormalSliceIsEnough) {
  const Model model = trained_on(1);
  EXPECT_EQ(answer(model, Phantom{.spots = {30}}.image(20)).flag("anomalous"), true);
  for (unsigned seed = 21; seed < 26; ++seed) EXPECT_EQ(answer(model, Phantom{}.image(seed)).flag("anomalous"), false);
}

TEST(BrainMri, GainOffsetDepthAndOtherChannelsMakeNoDifference) {
  const Model model = trained_on(10);
  const Phantom ill{.spots = {30}};
  std::vector<std::uint16_t> deep;
  std::vector<std::uint16_t> raised;
  std::vector<float> real;
  std::vector<float> standardised;
  std::vector<std::uint8_t> channels;
  for (const std::uint8_t level : ill.draw(20)) {
    deep.push_back(9 * level);
    raised.push_back(32768 + level);
    standardised.push_back((static_cast<float>(level) - 90) / 40);
    real.push_back(static_cast<float>(level) / 4000);
    channels.insert(channels.end(), {static_cast<std::uint8_t>(255 - level), level, 7});
  }
  const double score = answer(model, ill.image(20)).number("score").value_or(0);
  ASSERT_GT(score, 0.2);
  for (const Array& pixels :
       {Array(deep.data(), Type::u16, {height, width, 1}), Array(real.data(), Type::f32, {height, width, 1}),
        Array(raised.data(), Type::u16, {height, width, 1}), Array(standardised.data(), Type::f32, {height, width, 1}),
        Array(channels.data(), Type::u8, {height, width, 3})}) {
    EXPECT_NEAR(answer(model, image_of(pixels)).number("score").value_or(0), score, 0.01);
  }
}

TEST(BrainMri, AMaskHidesASpotAndRaisesNoneOpposite) {
  std::vector<std::uint8_t> mask(Shape({height, width}).count());
  for (int y = 75; y < 105; ++y) std::fill_n(&mask[y * width + 115], 30, 255);
  Image image = Phantom{.spots = {30}}.image(20);
  image.mask = Array(mask.data(), Type::u8, {height, width, 1});
  EXPECT_EQ(answer(trained_on(10), image).flag("anomalous"), false);
}

TEST(BrainMri, SlicesWithNoHeadAreNormal) {
  const Model model = trained_on(10);
  std::mt19937 random(1);
  std::vector<std::uint8_t> noise(Shape({height, width}).count());
  for (std::uint8_t& level : noise) level = random() % 4;
  const std::vector<std::uint8_t> flat(noise.size(), 90);
  for (const Array& pixels :
       {Array(noise.data(), Type::u8, {height, width, 1}), Array(noise.data(), Type::u8, {1, 1, 1}),
        Array(flat.data(), Type::u8, {height, width, 1}), Array(noise.data(), Type::u8, {1, 900, 1})}) {
    EXPECT_EQ(answer(model, image_of(pixels)).number("score"), 0) << pixels.shape().text();
  }
}

TEST(BrainMriOnData, MeetsItsFigures) {
  ENGRAM_NEEDS(data("brain"));
  const Scratch scratch;
  ASSERT_EQ(engram_cli({"train", "brain-mri", data("brain/train"), "-o", scratch / "m.engram"}).status, 0);
  const Record figures =
      engram_cli({"evaluate", scratch / "m.engram", data("brain/test"), "--format", "jsonl"}).records().at(0);
  EXPECT_GE(figures.number("image_auroc"), 0.95);
  EXPECT_GE(figures.number("pixel_ap"), 0.75);
}

}  // namespace
}  // namespace engram::test
