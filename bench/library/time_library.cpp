// time-library TRAIN TEST: times the library on faces in memory, once warm, and prints the median seconds as JSON.
#include <engram/opencv.hpp>

#include <opencv2/imgcodecs.hpp>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <iostream>

namespace {

struct Faces {
  std::vector<cv::Mat> mats;
  std::vector<std::string> labels;

  explicit Faces(const std::string& folder) {
    std::vector<std::string> files;
    cv::glob(folder, files, true);
    for (const std::filesystem::path file : files) {
      mats.push_back(cv::imread(file.string(), cv::IMREAD_GRAYSCALE));
      labels.push_back(file.parent_path().filename());
    }
  }
};

double median_seconds(const std::function<void()>& work) {
  std::array<double, 5> times{};
  for (double& time : times) {
    const auto start = std::chrono::steady_clock::now();
    work();
    time = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const Faces known(argv[1]);
  const Faces unseen(argv[2]);
  const auto train = [&] {
    return engram::Model::train(engram::Pipeline::find("faces"), engram::from_mats(known.mats, known.labels));
  };
  const engram::Model model = train();
  const auto batch = [&] { return model.run(engram::from_mats(unseen.mats)); };
  const auto singly = [&] {
    for (const cv::Mat& face : unseen.mats) model.run(engram::from_mats({face}));
  };

  double right = 0;
  auto label = unseen.labels.begin();
  for (const engram::Record& record : batch()) right += record.text("nearest") == *label++ ? 1 : 0;
  std::cout << "{\"train\":" << median_seconds(train) << ",\"batch\":" << median_seconds(batch)
            << ",\"singly\":" << median_seconds(singly)
            << ",\"accuracy\":" << right / static_cast<double>(unseen.labels.size()) << "}\n";
}
