// Draws the sample images that the demo, the guides and the tests use. Every run gives the same images.
#include "samples.hpp"

#include <fmt/format.h>
#include <opencv2/imgcodecs.hpp>

#include <filesystem>

namespace {

namespace fs = std::filesystem;

void save(const fs::path& path, const cv::Mat& image) {
  fs::create_directories(path.parent_path());
  if (!cv::imwrite(path, image)) throw std::runtime_error("cannot write " + path.string());
}

void save_people(const fs::path& root) {
  constexpr int to_train = 5;
  constexpr int to_test = 3;
  cv::RNG random(1);
  cv::Mat mask(samples::face_height, samples::face_width, CV_8UC1, cv::Scalar(0));
  mask(cv::Rect(16, 40, 60, 44)).setTo(255);
  save(root / "mask.png", mask);
  for (int person = 0; person < std::ssize(samples::people); ++person) {
    const std::string_view name = samples::people.at(person);
    for (int photo = 1; photo <= to_train + to_test; ++photo) {
      cv::Mat face = samples::draw_face(person, random);
      save(root / fmt::format("people/{}/{}/{}.png", photo <= to_train ? "train" : "test", name, photo), face);
      if (photo == 1) save(root / fmt::format("damaged/{}.png", name), face.setTo(cv::Scalar::all(0), mask));
    }
  }
}

void save_letters(const fs::path& root) {
  constexpr int to_train = 12;
  constexpr int to_test = 4;
  cv::RNG random(2);
  for (char letter = 'A'; letter <= 'J'; ++letter) {
    for (int copy = 1; copy <= to_train + to_test; ++copy) {
      save(root / fmt::format("letters/{}/{}/{}.png", copy <= to_train ? "train" : "test", letter, copy),
           samples::draw_letter(letter, random));
    }
  }
}

void save_parts(const fs::path& root) {
  cv::RNG random(3);
  for (int i = 0; i < 40; ++i) {
    save(root / fmt::format("parts/train/good/{:03}.png", i), samples::draw_part("good", random).image);
  }
  for (const std::string_view kind : samples::part_kinds) {
    for (int i = 0; i < (kind == "good" ? 10 : 4); ++i) {
      const samples::Part part = samples::draw_part(kind, random);
      save(root / fmt::format("parts/test/{}/{:03}.png", kind, i), part.image);
      if (kind != "good") save(root / fmt::format("parts/ground_truth/{}/{:03}_mask.png", kind, i), part.defect);
    }
  }
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2 || argv[1][0] == '-') throw std::runtime_error("give the folder to draw the samples in");
  cv::setNumThreads(0);
  save_people(argv[1]);
  save_letters(argv[1]);
  save_parts(argv[1]);
} catch (const std::exception& error) {
  std::fprintf(stderr, "engram-draw-samples: %s\n", error.what());
  return 2;
}
