// The library on cv::Mat, against the command line on the same pictures as files.
#include "support/support.hpp"

#include <engram/opencv.hpp>

#include <opencv2/imgcodecs.hpp>

#include <thread>

namespace engram::test {
namespace {

class Library : public testing::Test {
 protected:
  // Colour noise, in which red and blue differ.
  cv::Mat picture(const std::string& name, int type = CV_8UC3) {
    cv::Mat mat(40, 36, type);
    random.fill(mat, cv::RNG::UNIFORM, 0, white_of(type_of(mat)));
    EXPECT_TRUE(cv::imwrite(scratch.write(name, ""), mat));
    return mat;
  }

  // Trains on the same pictures by both routes, and returns the library's model after saving and loading it.
  Model train_both(const std::string& pipeline) {
    std::vector<cv::Mat> mats;
    std::vector<std::string> labels;
    for (int i = 0; i < 9; ++i) {
      labels.emplace_back(1, 'a' + i / 3);
      mats.push_back(picture("train/" + labels.back() + "/" + std::to_string(i) + ".png"));
    }
    EXPECT_EQ(engram_cli({"train", pipeline, scratch / "train", "-o", scratch / "cli.engram"}).status, 0);
    Model::train(Pipeline::find(pipeline), from_mats(mats, labels)).save(scratch / "library.engram");
    return Model::load(scratch / "library.engram");
  }

  std::vector<Record> run_cli(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), {"run", scratch / "cli.engram", scratch / "test", "--format", "jsonl"});
    return engram_cli(arguments).records();
  }

  Scratch scratch;
  cv::RNG random{1};
};

// The fields between the input's name and the files.
std::string answer_of(const Record& record) {
  const std::string json = record.json();
  const std::size_t start = json.find("\"index\"");
  return json.substr(start, json.find("\"files\"") - start);
}

TEST_F(Library, ManyThreadsOnOneModelGetTheCommandLinesAnswers) {
  constexpr int threads = 6;
  std::vector<cv::Mat> probes;
  probes.reserve(threads);
  for (int i = 0; i < threads; ++i) probes.push_back(picture("test/" + std::to_string(i) + ".png"));
  for (const auto& [pipeline, field] : {std::pair("faces", "confidence"), {"parts", "score"}}) {
    const Model model = train_both(pipeline);
    const std::vector<Record> expected = run_cli({});
    ASSERT_EQ(expected.size(), threads);
    std::vector<std::jthread> workers;
    workers.reserve(threads);
    for (int thread = 0; thread < threads; ++thread) {
      workers.emplace_back([&, thread, field = field] {
        const std::vector<Record> batch = model.run(from_mats(probes));
        for (int i = 0; i < threads; ++i) EXPECT_EQ(answer_of(batch.at(i)), answer_of(expected[i]));
        const double alone = model.run(from_mats({probes[thread]})).at(0).number(field).value();
        EXPECT_NEAR(alone, expected[thread].number(field).value(), 1e-4 * alone);
      });
    }
  }
}

TEST_F(Library, PicturesComeBackAsTheCommandLineWritesThem) {
  const Model model = train_both("reconstruct");
  const std::vector probes{picture("test/0.png"), picture("test/1.png", CV_8UC4), picture("test/2.png", CV_8UC1),
                           picture("test/3.png", CV_16UC3), picture("test/4.png", CV_16UC4)};
  cv::Mat mask = cv::Mat::zeros(probes[0].size(), CV_8U);
  mask(cv::Rect(4, 8, 10, 12)) = 1;
  cv::imwrite(scratch / "mask.png", mask);
  ASSERT_EQ(run_cli({"--mask", scratch / "mask.png", "-o", scratch / "out"}).size(), probes.size());

  for (std::size_t i = 0; i < probes.size(); ++i) {
    const Record record = model.run({.images = {from_mat(probes[i], "", mask)}}).at(0);
    for (const auto& [array, folder] : {std::pair("reconstruction", "out/reconstruction/"), {"damage", "out/mask/"}}) {
      const cv::Mat written = cv::imread(scratch / folder + std::to_string(i) + ".png", cv::IMREAD_UNCHANGED);
      const cv::Mat returned = to_mat(record, array);
      ASSERT_EQ(returned.type(), written.type()) << i << array;
      EXPECT_LE(cv::norm(returned, written, cv::NORM_INF), probes[i].channels() == 4 ? 2 : 0) << i << array;
    }
    EXPECT_TRUE(to_mat(record, "map").empty());
  }
}

TEST_F(Library, AnImageIsACopyEvenOfAViewWithGaps) {
  cv::Mat_<cv::Vec3d> whole(3, 3, {0.25, 0.5, 1});
  whole(2, 1) = {0, 0, 0.75};
  const Image column = from_mat(whole(cv::Rect(1, 1, 1, 2)));
  whole = 0;
  EXPECT_EQ(column.pixels.floats(), (std::vector<float>{1, 0.5, 0.25, 0.75, 0, 0}));
}

TEST_F(Library, UnfitMatricesAreRefused) {
  const cv::Mat grey = cv::Mat::zeros(2, 2, CV_8U);
  EXPECT_TRUE(contains(error_of([] { from_mat({}); }), "empty"));
  EXPECT_TRUE(contains(error_of([] { from_mat(cv::Mat::zeros(2, 2, CV_8UC2)); }), "grey, BGR or BGRA"));
  EXPECT_TRUE(contains(error_of([] { from_mat(cv::Mat::zeros(2, 2, CV_16S)); }), "convertTo"));
  EXPECT_TRUE(contains(error_of([&] { from_mat(grey, "", cv::Mat::zeros(3, 2, CV_8U)); }), "mask"));
  EXPECT_TRUE(contains(error_of([&] { from_mats({grey}, {"a", "b"}); }), "1 images but 2 labels"));
}

}  // namespace
}  // namespace engram::test
