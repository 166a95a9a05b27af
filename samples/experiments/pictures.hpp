// Pictures here are grey and f32, with black as 0 and white as 1.
#pragma once

#include <engram/engram.hpp>

#include <opencv2/core.hpp>

#include <filesystem>

namespace experiments {

namespace fs = std::filesystem;
using Pictures = std::vector<cv::Mat>;

// In the order of their paths.
std::vector<fs::path> image_files(const fs::path& folder);
cv::Mat read_picture(const fs::path& file);

// Each picture is labelled with its position.
engram::Inputs inputs_of(const Pictures& pictures);
// The named array of each record.
Pictures pictures_of(const std::vector<engram::Record>& records, const std::string& array);

// An 8-bit contact sheet, with cells `height` pixels high.
cv::Mat sheet(const std::vector<Pictures>& rows, int height, std::size_t most_columns = 10);

}  // namespace experiments
