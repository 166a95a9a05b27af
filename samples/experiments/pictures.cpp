#include "pictures.hpp"

#include <engram/opencv.hpp>

#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include <algorithm>

namespace experiments {

std::vector<fs::path> image_files(const fs::path& folder) {
  std::vector<fs::path> files;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file() && cv::haveImageReader(entry.path())) files.push_back(entry.path());
  }
  if (files.empty()) throw engram::Error(folder.string() + " holds no images");
  std::ranges::sort(files);
  return files;
}

cv::Mat read_picture(const fs::path& file) {
  cv::Mat picture = cv::imread(file, cv::IMREAD_GRAYSCALE);
  if (picture.empty()) throw engram::Error(file.string() + " cannot be read");
  picture.convertTo(picture, CV_32F, 1.0 / 255);
  return picture;
}

engram::Inputs inputs_of(const Pictures& pictures) {
  engram::Inputs inputs;
  for (const cv::Mat& picture : pictures) {
    inputs.images.push_back(engram::from_mat(picture, std::to_string(inputs.images.size())));
  }
  return inputs;
}

Pictures pictures_of(const std::vector<engram::Record>& records, const std::string& array) {
  Pictures pictures;
  for (const engram::Record& record : records) {
    if (const auto error = record.text("error")) throw engram::Error(record.text("path").value_or("") + ": " + *error);
    const engram::Array pixels = record.array(array);
    engram::mat_of(pixels).convertTo(pictures.emplace_back(), CV_32F, 1 / engram::white_of(pixels.type()));
  }
  return pictures;
}

cv::Mat sheet(const std::vector<Pictures>& rows, int height, std::size_t most_columns) {
  constexpr int gap = 4;
  const cv::Size cell(height * rows.at(0).at(0).cols / rows[0][0].rows, height);
  const int columns = static_cast<int>(std::min(most_columns, rows[0].size()));
  cv::Mat page(static_cast<int>(rows.size()) * (cell.height + gap) + gap, columns * (cell.width + gap) + gap, CV_8U,
               128);
  for (int y = 0; y < std::ssize(rows); ++y) {
    for (int x = 0; x < std::min<int>(columns, static_cast<int>(rows[y].size())); ++x) {
      cv::Mat scaled;
      cv::resize(rows[y][x], scaled, cell, 0, 0, rows[y][x].rows > height ? cv::INTER_AREA : cv::INTER_NEAREST);
      scaled.convertTo(page({{gap + x * (cell.width + gap), gap + y * (cell.height + gap)}, cell}), CV_8U, 255);
    }
  }
  return page;
}

}  // namespace experiments
