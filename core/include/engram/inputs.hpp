#pragma once

#include <engram/array.hpp>

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace engram {

// An image in memory: height x width x 1 (grey) or 3 (RGB), as u8, u16, or f32 from 0 to 1.
struct Image {
  Array pixels{};
  std::string label{};
  std::string name{};                   // stands for the path in records
  Array mask{};                         // u8, non-zero where a pixel is missing
  Array response{};                     // the image to associate with this one
  std::shared_ptr<const void> owner{};  // keeps the arrays alive, if the caller does not
};

struct Inputs {
  std::vector<std::string> paths{};  // files, folders and CSV lists
  std::vector<Image> images{};
  bool label_by_file_name = false;  // instead of by folder
  std::string mask{};               // one mask for all images, or a folder with one for each
  // For `run`: asked for another path once all before it are answered, until it returns nothing.
  std::function<std::optional<std::string>()> next_path{};
};

// Files read so far, and in all.
using Progress = std::function<void(Index done, Index total)>;

}  // namespace engram
