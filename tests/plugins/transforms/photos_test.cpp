#include "support/shapes.hpp"
#include "support/support.hpp"
#include "transforms/find-faces/cascade.hpp"

#include <engram/sdk/opencv.hpp>

#if CV_VERSION_MAJOR >= 5
#include <opencv2/xobjdetect.hpp>
#else
#include <opencv2/objdetect.hpp>
#endif

#include <algorithm>
#include <set>

namespace engram::test {
namespace {

cv::Mat picture(const std::string& path) { return mat_of(load(path).pixels).clone(); }

Image image_from(const cv::Mat& picture) {
  return image_of({picture.data, type_of(picture), {picture.rows, picture.cols, picture.channels()}});
}

std::vector<std::string> files_in(const std::string& folder) {
  std::vector<std::string> files;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

void paste(const cv::Mat& portrait, cv::Mat& scene, cv::Point centre, double scale = 1, double tilt = 0) {
  const cv::Point middle(portrait.cols / 2, portrait.rows / 2);
  cv::Matx23d pose = cv::getRotationMatrix2D(middle, tilt, scale);
  pose(0, 2) += centre.x - middle.x;
  pose(1, 2) += centre.y - middle.y;
  cv::warpAffine(portrait, scene, pose, scene.size(), cv::INTER_LINEAR, cv::BORDER_TRANSPARENT);
}

bool frames(const Record& record, cv::Point point) {
  const auto box = record.array("box").values<std::int32_t>();
  return !box.empty() && cv::Rect(box[0], box[1], box[2], box[3]).contains(point);
}

// The project's drawn people. Ana and Finn are enrolled.
class Photos : public testing::Test {
 protected:
  void SetUp() override { ASSERT_EQ(execute({build_folder() / "bin/engram-draw-samples", scratch / ""}).status, 0); }

  // The portraits side by side, 150 pixels apart.
  cv::Mat group(const std::vector<std::string>& portraits) const {
    cv::Mat scene(180, 480, CV_8UC3, cv::Scalar::all(150));
    for (int i = 0; const std::string& portrait : portraits) {
      paste(picture(scratch / ("people/" + portrait + ".png")), scene, {90 + 150 * i++, 90});
    }
    return scene;
  }

  Outcome train() const {
    return engram_cli({"train", "photos", scratch / "people/train/ana", scratch / "people/train/finn", "-o", model});
  }

  Scratch scratch;
  std::string model = scratch / "m.engram";
};

TEST_F(Photos, AreAnsweredFaceByFaceAndSortedIntoAlbums) {
  ASSERT_EQ(train().status, 0);
  const std::string party =
      scratch.write("new/party.ppm", image_from(group({"test/finn/6", "test/elsa/6", "test/ana/6"})));
  const std::string wall = scratch.write("new/wall.ppm", image_from(group({})));
  const Outcome run =
      engram_cli({"run", model, party, wall, "-o", scratch / "out", "--format", "jsonl", "--threshold", "0.95"});
  ASSERT_EQ(run.status, 0) << run.err;

  const std::vector<Record> records = run.records();
  ASSERT_EQ(records.size(), 4);
  EXPECT_EQ(records[0].text("label"), "finn");
  EXPECT_EQ(records[1].text("label"), std::nullopt);
  EXPECT_EQ(records[2].text("label"), "ana");
  EXPECT_TRUE(contains(records[0].json(), "album/finn/party.ppm"));
  EXPECT_TRUE(contains(records[3].json(), R"("box":null,"nearest":null,"label":null)"));
  for (const std::string album : {"ana", "finn", "unknown"}) {
    EXPECT_EQ(read(scratch / ("out/album/" + album + "/party.ppm")), read(party));
  }
  EXPECT_EQ(read(scratch / "out/album/unknown/wall.ppm"), read(wall));

  const cv::Mat overlay = picture(scratch / "out/overlay/party.png");
  const auto pixels_of = [&](const cv::Scalar& colour, int person) {
    cv::Mat found;
    cv::inRange(overlay.colRange(15 + 150 * person, 165 + 150 * person), colour, colour, found);
    return cv::countNonZero(found);
  };
  EXPECT_GT(pixels_of({90, 230, 120}, 0), 400);
  EXPECT_EQ(pixels_of({90, 230, 120}, 1), 0);
  EXPECT_GT(pixels_of({255, 190, 40}, 1), 400);
  EXPECT_EQ(cv::norm(picture(scratch / "out/overlay/wall.png"), picture(wall)), 0);
}

TEST_F(Photos, AreNotReadUnderAMask) {
  ASSERT_EQ(train().status, 0);
  cv::Mat scene = group({"test/finn/6", "test/ana/6"});
  cv::Mat hidden = cv::Mat::zeros(scene.size(), CV_8U);
  hidden.colRange(165, 315) = 255;
  const cv::Rect cheek(105, 105, 12, 12);
  hidden(cheek) = 255;
  const Image mask = image_from(hidden);

  std::set<std::string> answers;
  for (const int shade : {0, 255}) {
    scene(cheek) = cv::Scalar::all(shade);
    Image photo = image_from(scene);
    photo.mask = mask.pixels;
    const std::vector<Record> records = Model::load(model).run({.images = {photo}});
    ASSERT_EQ(records.size(), 1);
    EXPECT_EQ(records[0].text("label"), "finn");
    answers.insert(records[0].json());
  }
  EXPECT_EQ(answers.size(), 1);
}

TEST_F(Photos, WithSeveralFacesOrNoneAreLeftOutOfTrainingByName) {
  ASSERT_EQ(train().status, 0);
  const Inputs probe{.images = {image_from(group({"test/finn/6"}))}};
  const std::string before = Model::load(model).run(probe).at(0).json();

  scratch.write("people/train/ana/couple.ppm", image_from(group({"test/finn/6", "test/ana/6"})));
  scratch.write("people/train/ana/wall.ppm", image_from(group({})));
  const Outcome training = train();
  EXPECT_TRUE(contains(training.err, "couple.ppm: left out, since it shows 2 faces"));
  EXPECT_TRUE(contains(training.err, "wall.ppm: left out, since no face"));
  EXPECT_EQ(Model::load(model).run(probe).at(0).json(), before);

  // The folder that taught a person also removes them.
  EXPECT_EQ(engram_cli({"forget", model, scratch / "people/train/ana"}).status, 0);
  EXPECT_EQ(Model::load(model).labels().front(), "finn");
}

TEST_F(Photos, MayHaveAnyDepthOrShape) {
  ASSERT_EQ(train().status, 0);
  const Model trained = Model::load(model);
  cv::Mat deep;
  group({"test/ana/6"}).convertTo(deep, CV_16U, 16);
  const Record record = trained.run({.images = {image_from(deep)}}).at(0);
  EXPECT_EQ(record.text("label"), "ana");
  EXPECT_TRUE(frames(record, {90, 90}));

  cv::Mat real;
  group({"test/ana/6"}).convertTo(real, CV_32F, 1.0 / 255);
  Image in_memory = image_from(real);
  in_memory.name = "real";
  EXPECT_EQ(trained.run({.images = {in_memory}}, {.output_folder = scratch / "out"}).at(0).text("error"), std::nullopt);
  EXPECT_EQ(cv::norm(picture(scratch / "out/album/ana/real.png"), group({"test/ana/6"})), 0);

  for (const Image& odd : {random_image(1, 1, 1), random_image(2, 900, 2), random_image(900, 31, 3)}) {
    EXPECT_TRUE(contains(trained.run({.images = {odd}}).at(0).json(), R"("box":null)"));
    EXPECT_EQ(trained.run({.images = {odd}}).at(0).text("error"), std::nullopt);
  }
}

TEST(PhotosPipeline, HasTheStagesOfFaces) {
  Pipeline photos = Pipeline::find("photos");
  const Pipeline faces = Pipeline::find("faces");
  photos.description = faces.description;
  photos.stages = {photos.stages.begin() + 1, photos.stages.end() - 2};
  EXPECT_EQ(photos.toml(), faces.toml());
}

// OpenCV also skips the window after one that fails at once, so it is asked about each window alone.
template <class Weak>
void expect_opencvs_windows(const std::string& name) {
  const std::string file = build_folder() / "share/engram/cascades" / name;
  const faces::Cascade<Weak> ours(file);
  cv::CascadeClassifier theirs(file);
  const cv::Size window(ours.side(), ours.side());
  cv::Mat grey;
  cv::cvtColor(picture(data("faces94/test/ekavaz/7_2.jpg")), grey, cv::COLOR_RGB2GRAY);
  cv::resize(grey, grey, {}, ours.side() / 135.0, ours.side() / 135.0, cv::INTER_AREA);
  cv::copyMakeBorder(grey, grey, 0, 0, 30, 0, cv::BORDER_REFLECT);  // more windows in a row than there are lanes

  std::vector<cv::Point> wanted;
  for (int y = 0; y + window.height <= grey.rows; ++y) {
    for (int x = 0; x + window.width <= grey.cols; ++x) {
      std::vector<cv::Rect> found;
      theirs.detectMultiScale(grey({{x, y}, window}).clone(), found, 1.1, 0, 0, window, window);
      if (!found.empty()) wanted.emplace_back(x, y);
    }
  }
  EXPECT_GT(wanted.size(), 2) << name;
  EXPECT_EQ(ours.accepted(grey, 1), wanted) << name;
  std::erase_if(wanted, [](const cv::Point& corner) { return corner.x % 2 + corner.y % 2 > 0; });
  EXPECT_EQ(ours.accepted(grey, 2), wanted) << name;
}

TEST(CascadeOnData, AcceptsTheWindowsThatOpenCvDoes) {
  ENGRAM_NEEDS(data("faces94"));
  expect_opencvs_windows<faces::BinaryPattern>("lbpcascade_frontalface.xml");
  expect_opencvs_windows<faces::HaarTree>("haarcascade_frontalface_alt2.xml");
}

TEST(PhotosOnData, NamesPeoplePastedIntoScenes) {
  ENGRAM_NEEDS(data("faces94"));
  const Model model = Model::train(Pipeline::find("photos"), {.paths = {data("faces94/train")}});
  EXPECT_EQ(model.summary().number("images"), 288);

  const cv::Mat landscape = picture(data("formats/exif/Landscape_1.jpg"));
  const std::vector<std::string> portraits = files_in(data("faces94/test"));
  cv::RNG random(1);
  int named = 0;
  int false_faces = 0;
  for (int i = 0; const std::string& portrait : portraits) {
    cv::Mat scene = landscape({16 * i, 10 * i, 640, 480}).clone();
    const cv::Point centre(200 + 3 * i, 280 - i);
    const double scale = random.uniform(0.8, 1.8);
    paste(picture(portrait), scene, centre, scale, 7.5 * (i++ % 5 - 2));
    for (const Record& record : model.run({.images = {image_from(scene)}})) {
      if (frames(record, centre))
        named += record.text("label") == fs::path(portrait).parent_path().filename();
      else
        false_faces += record.text("nearest").has_value();
    }
  }
  EXPECT_GE(named, 71) << "of " << portraits.size();
  EXPECT_LE(false_faces, 1);

  cv::Mat large;
  cv::resize(landscape, large, {4000, 3000});
  paste(picture(portraits.front()), large, {300, 2700}, 0.8, 15);
  paste(picture(portraits.back()), large, {2500, 1200}, 8, -10);
  const std::vector<Record> records = model.run({.images = {image_from(large)}});
  ASSERT_EQ(records.size(), 2);
  EXPECT_EQ(records[0].text("label"), "9336923");
  EXPECT_EQ(records[1].text("label"), "yfhsie");
}

}  // namespace
}  // namespace engram::test
