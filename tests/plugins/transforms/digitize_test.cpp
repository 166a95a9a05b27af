#include "support/support.hpp"

#include <engram/sdk/opencv.hpp>

#include <opencv2/imgproc.hpp>

namespace engram::test {
namespace {

Record digitized(const Image& image, const std::string& options, std::vector<Image> training = {}) {
  const auto pipeline =
      Pipeline::parse("[[stage]]\nplugin = 'digitize'\n" + options + "\n[[stage]]\nplugin = 'olam'", "");
  if (training.empty()) training = {image};
  return Model::train(pipeline, {.images = training}).run({.images = {image}}).at(0);
}

Image row_of(const std::vector<std::uint8_t>& pixels) {
  return image_of({pixels.data(), Type::u8, {1, std::ssize(pixels), 1}});
}

TEST(Digitize, ShrinksByAreaAndEnlargesLinearlyAsOpenCvDoes) {
  const Image image = random_image(37, 50, 1, "", 3);
  for (const auto [width, height, method] :
       {std::array<int, 3>{21, 10, cv::INTER_AREA}, {25, 37, cv::INTER_AREA}, {77, 90, cv::INTER_LINEAR}}) {
    cv::Mat expected;
    cv::resize(mat_of(image.pixels), expected, {width, height}, 0, 0, method);
    const std::string size = "width = " + std::to_string(width) + "\nheight = " + std::to_string(height);
    EXPECT_LE(cv::norm(mat_of(digitized(image, size + "\ncolor = 'color'").array("key")), expected, cv::NORM_INF), 1);
    cv::cvtColor(expected, expected, cv::COLOR_RGB2GRAY);
    EXPECT_LE(cv::norm(mat_of(digitized(image, size).array("key")), expected, cv::NORM_INF), 1);
  }
}

TEST(Digitize, MixedSizesTakeTheCommonestAndOneSideKeepsProportions) {
  const std::vector training{random_image(9, 9, 1), random_image(8, 12, 2), random_image(8, 12, 3),
                             random_image(40, 3, 4)};
  EXPECT_EQ(digitized(training[0], "", training).array("key").shape(), Shape({8, 12, 1}));
  EXPECT_EQ(digitized(training[0], "width = 6", training).array("key").shape(), Shape({4, 6, 1}));
  EXPECT_EQ(digitized(training[0], "largest = 3", training).array("key").shape(), Shape({2, 3, 1}));
}

TEST(Digitize, AutomaticColourNeverDropsATrainingImagesColourInSilence) {
  const Image colour = random_image(4, 4, 1, "", 3);
  std::vector training{random_image(4, 4, 2), colour};
  EXPECT_EQ(digitized(colour, "color = 'auto'", training).array("key").channels(), 3);
  training.insert(training.begin(), 40, random_image(4, 4, 3));
  EXPECT_TRUE(contains(error_of([&] { digitized(colour, "color = 'auto'", training); }), "digitize.color=color"));
}

TEST(Digitize, MeasurementsShareOneScaleSoAHotPixelChangesNoOther) {
  const Scratch scratch;
  const auto measured = [&](const std::string& name, std::array<float, 2> values) {
    std::string header = "{'descr': '<f4', 'fortran_order': False, 'shape': (1, 2), }";
    header.resize(118, ' ');
    return scratch.write(name, std::string("\x93NUMPY\x01\x00\x76\x00", 10) + header +
                                   std::string(reinterpret_cast<const char*>(values.data()), sizeof values));
  };
  const Model model =
      Model::train(Pipeline::find("olam"), {{measured("a.npy", {500, 800}), measured("b.npy", {500, 1000})}});
  EXPECT_EQ(model.run({{measured("hot.npy", {500, 4000})}}).at(0).array("key").floats(), (std::vector<float>{0.5F, 4}));
}

TEST(Digitize, LevelsAndCodes) {
  const Image ramp = row_of({0, 63, 64, 127, 128, 255});
  const auto key = [&](const char* options) { return digitized(ramp, options).array("key").floats(); };
  EXPECT_EQ(key("levels = 4"), (std::vector<float>{0, 0, 1.0F / 3, 1.0F / 3, 2.0F / 3, 1}));
  EXPECT_EQ(key("code = 'binary'"), (std::vector<float>{0, 0, 0, 0, 1, 1}));
  EXPECT_EQ(key("code = 'Bipolar'"), (std::vector<float>{-1, -1, -1, -1, 1, 1}));
}

TEST(Digitize, MissingAndNanPixelsAreZeroInABipolarPattern) {
  const std::vector<float> pixels{1, 1, NAN, 1, 0, 0, 1, 1};
  const std::vector<std::uint8_t> mask{0, 0, 0, 0, 0, 0, 0, 1};
  Image image = image_of({pixels.data(), Type::f32, {1, 8, 1}});
  image.mask = {mask.data(), Type::u8, {1, 8, 1}};
  EXPECT_EQ(digitized(image, "code = 'bipolar'\nwidth = 4").array("key").floats(), (std::vector<float>{1, 0, -1, 0}));
}

TEST(Digitize, DepthAndEqualChannelsDoNotChangeThePatternButDetailIsKept) {
  const std::vector<std::uint16_t> wide{0, 0, 0, 257, 257, 257, 65535, 65535, 65535};
  const auto key = [](const Image& image) { return digitized(image, "").array("key").floats(); };
  EXPECT_EQ(key(image_of({wide.data(), Type::u16, {1, 3, 3}})), key(row_of({0, 1, 255})));
  const std::vector<std::uint16_t> twelve_bits{4000, 4001};
  const std::vector<float> detail = key(image_of({twelve_bits.data(), Type::u16, {1, 2, 1}}));
  EXPECT_NEAR(detail[1] - detail[0], 1.0 / 65535, 1e-8);
}

}  // namespace
}  // namespace engram::test
