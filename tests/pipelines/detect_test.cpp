// `parts` and `surfaces` from image to files, on drawn samples whose defects are known, and on real data.
#include "support/shapes.hpp"
#include "support/support.hpp"

#include <engram/evaluate.hpp>
#include <engram/sdk/opencv.hpp>

#include <nlohmann/json.hpp>

#include <algorithm>

namespace engram::test {
namespace {

cv::Rect spot() { return {150, 70, 14, 10}; }

cv::Mat with_noise(const cv::Mat& picture, double deviation, int seed) {
  cv::Mat noise(picture.size(), CV_32FC(picture.channels()));
  cv::RNG(seed + 1).fill(noise, cv::RNG::NORMAL, cv::Scalar::all(0), cv::Scalar::all(deviation));
  cv::Mat noisy;
  cv::add(picture, noise, noisy, cv::noArray(), picture.type());
  return noisy;
}

// A plate with three holes, in a picture that is not square.
cv::Mat plate(int seed) {
  cv::Mat picture(180, 240, CV_8UC3, cv::Scalar::all(40));
  cv::rectangle(picture, {55, 45, 130, 90}, {170, 180, 190}, cv::FILLED);
  for (const auto& [x, y, radius] : {std::array{80, 68, 11}, {162, 112, 14}, {120, 95, 6}}) {
    cv::circle(picture, {x, y}, radius, cv::Scalar::all(20), cv::FILLED, cv::LINE_AA);
  }
  return with_noise(picture, 2, seed);
}

cv::Mat grain(int seed) {
  cv::Mat picture = with_noise(cv::Mat(180, 240, CV_8UC1, 120), 25, seed);
  cv::GaussianBlur(picture, picture, {}, 1);
  return picture;
}

cv::Mat stained(const cv::Mat& picture, double change = -80) {
  cv::Mat copy = picture.clone();
  copy(spot()) += cv::Scalar::all(change);
  return copy;
}

cv::Matx23d motion(double degrees, double x, double y) {
  return cv::getRotationMatrix2D_({119.5F, 89.5F}, degrees, 1) + cv::Matx23d(0, 0, 240 * x, 0, 0, 180 * y);
}

cv::Mat moved(const cv::Mat& picture, const cv::Matx23d& by) {
  cv::Mat result;
  cv::warpAffine(picture, result, by, picture.size(), cv::INTER_LINEAR, cv::BORDER_REFLECT);
  return result;
}

Array array_of(const cv::Mat& mat) { return {mat.data, type_of(mat), {mat.rows, mat.cols, mat.channels()}}; }

Inputs series(const std::function<cv::Mat(int)>& draw, int first, int last) {
  Inputs inputs;
  for (int seed = first; seed < last; ++seed) inputs.images.push_back(image_of(array_of(draw(seed)), "good"));
  return inputs;
}

Record inspect(const Model& model, const cv::Mat& picture, const cv::Mat& mask = {}, const RunOptions& options = {}) {
  const Image image{.pixels = array_of(picture), .name = "part", .mask = mask.empty() ? Array() : array_of(mask)};
  return model.run({.images = {image}}, options).at(0);
}

double score(const Record& record) { return record.number("score").value_or(-1); }
double threshold(const Model& model) { return inspect(model, plate(0)).number("threshold").value_or(-1); }

// Few images say little about the tail, so the rate is set low to keep these tests clear of chance.
Pipeline pipeline(const std::string& name) { return Pipeline::find(name).set("false_alarms", 0.001); }

const Model& plates() {
  static const Model model = Model::train(pipeline("parts"), series(plate, 0, 12));
  return model;
}

void expect_good(const Record& record) {
  EXPECT_EQ(record.flag("anomalous"), false) << record.json();
  EXPECT_TRUE(contains(record.json(), R"("regions":[])"));
  EXPECT_EQ(cv::countNonZero(mat_of(record.array("found"))), 0);
}

void expect_one_region_at(const Record& record, cv::Point2d centre) {
  ASSERT_EQ(record.flag("anomalous"), true) << record.json();
  const auto regions = nlohmann::json::parse(record.json())["regions"];
  ASSERT_EQ(regions.size(), 1U) << regions;
  const auto box = regions[0]["box"].get<std::array<int, 4>>();
  const cv::Mat found = mat_of(record.array("found"));
  EXPECT_EQ(cv::Rect(box[0], box[1], box[2], box[3]), cv::boundingRect(found));
  EXPECT_EQ(regions[0]["area"], cv::countNonZero(found));
  const cv::Moments moments = cv::moments(found, true);
  EXPECT_LT(cv::norm(cv::Point2d(moments.m10, moments.m01) / moments.m00 - centre), 3);
  EXPECT_LT(std::max(box[2], box[3]), 64);  // the features reach a tenth of the picture to each side
}

cv::Point2d spot_centre() { return cv::Point2d(spot().tl() + spot().br() - cv::Point(1, 1)) / 2; }

TEST(Parts, StayGoodWhenMovedAndShowADefectWhereItIs) {
  for (const auto& [degrees, x, y] : {std::array{0.0, 0.0, 0.0}, {0, 0.05, 0}, {10, 0, 0}, {-10, -0.05, 0.05}}) {
    SCOPED_TRACE(testing::Message() << degrees << " " << x << " " << y);
    const cv::Matx23d by = motion(degrees, x, y);
    expect_good(inspect(plates(), moved(plate(100), by)));
    const cv::Vec2d centre = by * cv::Vec3d(spot_centre().x, spot_centre().y, 1);
    expect_one_region_at(inspect(plates(), moved(stained(plate(101)), by)), {centre[0], centre[1]});
  }
}

TEST(Parts, MayLieAtAnyAngleOnlyIfTheTrainingPartsDid) {
  const cv::Mat upside_down = moved(plate(100), motion(180, 0, 0));
  EXPECT_EQ(inspect(plates(), upside_down).flag("anomalous"), true);

  const auto tumbled = [](int seed) { return moved(plate(seed), motion(47.0 * seed, 0, 0)); };
  const Model model = Model::train(pipeline("parts"), series(tumbled, 0, 8));
  expect_good(inspect(model, upside_down));
  expect_one_region_at(inspect(model, stained(plate(101))), spot_centre());
}

// A shift by a whole number of teeth fits as well, and better still if it moves the defect out of the picture.
TEST(Parts, ThatRepeatAreNotShiftedAwayFromADefectAtTheEdge) {
  const auto comb = [](int seed) {
    cv::Mat picture(180, 240, CV_8UC1, 40);
    for (int x = 0; x < 240; x += 30) picture(cv::Rect(x + 7, 50, 16, 80)) = 200;
    return with_noise(picture, 2, seed);
  };
  const Model model = Model::train(pipeline("parts"), series(comb, 0, 6));
  for (const int x : {10, 220}) {
    cv::Mat picture = comb(100);
    picture(cv::Rect(x, 80, 10, 10)) = 120;
    expect_one_region_at(inspect(model, picture), {x + 4.5, 84.5});
  }
}

TEST(Parts, StartFromOneGoldenImageAndTightenAsMoreAreAdded) {
  Model model = Model::train(Pipeline::find("parts"), series(plate, 0, 1));
  expect_good(inspect(model, moved(plate(100), motion(10, 0.05, 0))));
  expect_one_region_at(inspect(model, stained(plate(101), -150)), spot_centre());

  const cv::Mat faint = stained(plate(101), -12);
  expect_good(inspect(model, faint));
  model.add(series(plate, 1, 8));
  expect_one_region_at(inspect(model, faint), spot_centre());
}

TEST(Surfaces, ShowADefectWhereItIsFromOneImageOrMany) {
  for (const int count : {1, 10}) {
    SCOPED_TRACE(count);
    const Model model = Model::train(pipeline("surfaces"), series(grain, 0, count));
    expect_good(inspect(model, grain(100)));
    expect_one_region_at(inspect(model, stained(grain(101))), spot_centre());
  }
}

TEST(Detect, AddAndForgetEqualRetraining) {
  for (const auto& [name, draw, many] : {std::tuple{"parts", &plate, 32}, {"surfaces", &grain, 10}}) {
    SCOPED_TRACE(name);
    const cv::Mat probe = stained(draw(100));
    Model model = Model::train(Pipeline::find(name), series(draw, 0, 3));
    const auto expect_as_trained_on = [&](const Inputs& inputs, bool threshold_follows) {
      const Model fresh = Model::train(Pipeline::parse(model.pipeline().toml(), "resolved"), inputs);
      const Record updated = inspect(model, probe);
      const Record expected = inspect(fresh, probe);
      EXPECT_LT(cv::norm(mat_of(updated.array("map")), mat_of(expected.array("map")), cv::NORM_INF), 1e-5);
      EXPECT_EQ(std::abs(threshold(model) - threshold(fresh)) < 1e-6, threshold_follows);
    };
    EXPECT_EQ(model.info().flag("keeps_patterns"), true);
    model.add(series(draw, 3, many));
    EXPECT_EQ(model.info().flag("keeps_patterns"), false);
    expect_as_trained_on(series(draw, 0, many), true);

    model.add(series(draw, many, many + 2));
    model.forget(series(draw, 0, many - 2));
    expect_as_trained_on(series(draw, many - 2, many + 2), false);
    EXPECT_TRUE(contains(error_of([&] { model.forget(series(draw, 0, 1)); }), "does not hold"));
  }
}

TEST(Detect, CopiesOfTrainingImagesLeaveTheThresholdAsItWas) {
  for (const auto& [name, draw, count] : {std::tuple{"parts", &plate, 1},
                                          {"parts", &plate, 4},
                                          {"parts", &plate, 15},
                                          {"surfaces", &grain, 4},
                                          {"novelty", &grain, 4}}) {
    SCOPED_TRACE(testing::Message() << name << " " << count);
    const Model once = Model::train(Pipeline::find(name), series(draw, 0, count));
    Model twice = once;
    twice.add(series(draw, 0, count));
    EXPECT_NEAR(threshold(twice) / threshold(once), 1, std::string(name) == "surfaces" ? 0.15 : 1e-4);
  }
}

TEST(Detect, ObeysAThresholdGivenAtTrainingOrLater) {
  const cv::Mat picture = stained(plate(100));
  const double own = score(inspect(plates(), picture));
  EXPECT_EQ(threshold(Model::train(pipeline("parts").set("threshold", 7.0), series(plate, 0, 2))), 7);

  Model model = plates();
  model.set("threshold", own * 1.001);
  expect_good(inspect(model, picture));
  model.set("threshold", own * 0.999);
  EXPECT_GT(cv::countNonZero(mat_of(inspect(model, picture).array("found"))), 0);
  model.set("threshold", std::string("auto"));
  EXPECT_EQ(threshold(model), threshold(plates()));
  model.set("false_alarms", 0.3);
  EXPECT_LT(threshold(model), threshold(plates()));
}

TEST(Detect, FindsNothingInARegionToIgnore) {
  cv::Mat region = cv::Mat::zeros(180, 240, CV_8U);
  region(spot()) = 1;
  for (const auto& [name, draw] : {std::pair{"parts", &plate}, {"surfaces", &grain}}) {
    SCOPED_TRACE(name);
    const Model plain = Model::train(pipeline(name), series(draw, 0, 8));
    const Record masked = inspect(plain, stained(draw(100), -200), region);
    expect_good(masked);
    EXPECT_EQ(cv::countNonZero(mat_of(masked.array("map"))(spot())), 0);
    const cv::Mat everything(region.size(), CV_8U, 255);
    EXPECT_TRUE(contains(inspect(plain, draw(100), everything).text("error").value_or(""), "mask"));

    // The model keeps the region, so the file may go.
    const Model model = [&, name = name, draw = draw] {
      const Scratch scratch;
      const std::string file = scratch.write("region.pgm", image_of(array_of(region)));
      return Model::train(pipeline(name).set("ignore.region", file), series(draw, 0, 8));
    }();
    cv::Mat picture = stained(draw(100), -200);
    expect_good(inspect(model, picture));
    picture(spot() + cv::Point(-60, 40)) -= cv::Scalar::all(80);
    expect_one_region_at(inspect(model, picture), spot_centre() + cv::Point2d(-60, 40));
  }
}

TEST(Detect, RefusesARegionOrReferenceThatCannotBeMeant) {
  const Scratch scratch;
  const auto refusal = [](const char* option, const std::string& value) {
    return error_of([&] { Model::train(pipeline("parts").set(option, value), series(plate, 0, 1)); });
  };
  const auto file = [&](const cv::Mat& region) { return scratch.write("region.pgm", image_of(array_of(region))); };
  EXPECT_TRUE(contains(refusal("ignore.region", file(cv::Mat::ones(180, 240, CV_8U))), "hides everything"));
  EXPECT_TRUE(contains(refusal("ignore.region", file(cv::Mat::zeros(240, 180, CV_8U))), "other proportions"));
  EXPECT_TRUE(contains(refusal("align.reference", "12ab"), "hexadecimal"));
}

// Nine bits in a 16-bit file, and a defect of half an 8-bit level.
TEST(Detect, KeepsSixteenBitDetail) {
  for (const auto& [name, draw] : {std::pair{"parts", &plate}, {"surfaces", &grain}}) {
    const auto scan = [draw = draw](int seed) {
      cv::Mat grey;
      cv::extractChannel(draw(seed), grey, 0);
      grey.convertTo(grey, CV_16U, 2);
      return grey;
    };
    SCOPED_TRACE(name);
    const Model model = Model::train(pipeline(name), series(scan, 0, 8));
    expect_good(inspect(model, scan(100)));
    EXPECT_EQ(inspect(model, stained(scan(101), -128)).flag("anomalous"), true);
  }
}

TEST(Detect, ConstantAndTinyImagesGiveSoundAnswers) {
  for (const char* name : {"parts", "surfaces", "novelty"}) {
    for (const int side : {1, 40}) {
      for (const int level : {0, 90}) {
        SCOPED_TRACE(testing::Message() << name << " " << side << " " << level);
        const auto flat = [&](int /*seed*/) { return cv::Mat(side, side, CV_8U, level); };
        const Model model = Model::train(Pipeline::find(name), series(flat, 0, 2));
        expect_good(inspect(model, flat(0)));
        if (side > 1 && name != std::string("novelty")) {
          EXPECT_EQ(inspect(model, stained(plate(0))).flag("anomalous"), true);
        }
      }
    }
  }
}

TEST(Writers, SaveEveryOutputAtTheInputsSizeAndOnOneScale) {
  const Scratch scratch;
  for (const bool defective : {false, true}) {
    const cv::Mat picture = defective ? stained(plate(100)) : plate(100);
    const Record record = inspect(plates(), picture, {}, {.output_folder = scratch / (defective ? "bad" : "good")});
    const auto files = nlohmann::json::parse(record.json())["files"];
    const auto saved = [&](const char* name) { return mat_of(load(files.at(name)).pixels).clone(); };
    const cv::Mat map = mat_of(record.array("map"));
    ASSERT_EQ(map.size(), picture.size());

    EXPECT_EQ(cv::norm(saved("map"), map), 0);
    EXPECT_EQ(cv::norm(saved("mask"), map > threshold(plates())), 0);
    cv::Mat grey;
    map.convertTo(grey, CV_8U, 255 / (2 * threshold(plates())));
    EXPECT_LE(cv::norm(saved("novelty"), grey, cv::NORM_INF), 1);

    const cv::Mat overlay = saved("overlay");
    EXPECT_EQ(cv::norm(overlay, picture, cv::NORM_INF, map < 0.79 * threshold(plates())), 0);
    const cv::Scalar colour = cv::mean(overlay(spot()));
    EXPECT_EQ(colour[0] > colour[2] + 50, defective);
  }
}

TEST(Novelty, DrawsWhatItHolds) {
  const Scratch scratch;
  const std::vector<std::string> paths = plates().draw(scratch / "held");
  const auto spread = std::ranges::find_if(
      paths, [](const std::string& path) { return bool(contains(fs::path(path).filename(), "spread")); });
  ASSERT_NE(spread, paths.end());
  double least = 0;
  double most = 0;
  cv::minMaxLoc(mat_of(load(*spread).pixels), &least, &most);
  EXPECT_GT(most, least + 50);
}

Record figures(const char* name, const std::string& set, Model* trained = nullptr) {
  const Model model = Model::train(Pipeline::find(name), {.paths = {data(set + "/train")}});
  if (trained != nullptr) *trained = model;
  return evaluate(model, {.paths = {data(set + "/test")}});
}

TEST(DetectOnData, Bottle) {
  ENGRAM_NEEDS(data("bottle"));
  Model model(nullptr);
  const Record found = figures("parts", "bottle", &model);
  EXPECT_EQ(found.number("image_auroc"), 1);
  EXPECT_GE(found.number("pixel_auroc"), 0.985);
  EXPECT_GE(found.number("caught"), 0.95);
  EXPECT_LE(found.number("false_alarms").value_or(1), 0.1);

  // A bottle is round, so only its reflections show how far it has been turned.
  int flagged = 0;
  for (const auto& file : fs::directory_iterator(data("bottle/test/good"))) {
    const cv::Matx23d turn = cv::getRotationMatrix2D_({223.5F, 223.5F}, 10, 1);
    cv::Mat turned;
    cv::warpAffine(mat_of(load(file.path()).pixels), turned, turn, {448, 448}, cv::INTER_LINEAR, cv::BORDER_REPLICATE);
    flagged += inspect(model, turned).flag("anomalous") == false ? 0 : 1;
  }
  EXPECT_LE(flagged, 2);
}

TEST(DetectOnData, Toothbrush) {
  ENGRAM_NEEDS(data("toothbrush"));
  EXPECT_GE(figures("parts", "toothbrush").number("pixel_auroc"), 0.988);
}

TEST(DetectOnData, Tile) {
  ENGRAM_NEEDS(data("tile"));
  EXPECT_GE(figures("surfaces", "tile").number("image_auroc"), 0.85);
}

}  // namespace
}  // namespace engram::test
