// What tests share: scratch folders, real data, images in memory, and running the program.
#pragma once

#include <engram/engram.hpp>

#include <gtest/gtest.h>

#include <filesystem>

namespace engram::test {

namespace fs = std::filesystem;

fs::path source_folder();
fs::path build_folder();

// A path under ../shared/data, or under ENGRAM_DATA if that is set.
std::string data(const std::string& relative);

// Skips the test unless the path exists. In CI it fails instead.
#define ENGRAM_NEEDS(path)                                              \
  if (!std::filesystem::exists(path)) {                                 \
    ASSERT_EQ(std::getenv("CI"), nullptr) << "CI must have " << (path); \
    GTEST_SKIP() << "needs " << (path);                                 \
  }

// A folder that is removed at the end of the test.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  std::string operator/(const std::string& relative) const { return folder_ / relative; }
  // Makes the folders on the way, and returns the path.
  std::string write(const std::string& relative, std::string_view contents) const;
  // An 8-bit image, as PGM or PPM.
  std::string write(const std::string& relative, const Image& image) const;

 private:
  fs::path folder_;
};

std::string read(const std::string& path);
std::vector<std::string> lines_of(const std::string& text);

// Owns a copy of the pixels.
Image image_of(const Array& pixels, const std::string& label = "");
// Uniform 8-bit noise.
Image random_image(int height, int width, unsigned seed, const std::string& label = "", int channels = 1);
// As the loaders decode it.
Image load(const std::string& path);

struct Outcome {
  int status;  // 128 + the signal, if one ended it
  std::string out;
  std::string err;

  // The lines of `--format jsonl`.
  std::vector<Record> records() const;
};

// Runs a program, found on PATH. Use "env" as the program to set variables.
Outcome execute(const std::vector<std::string>& command, const std::string& input = "");
std::string program();
Outcome engram_cli(std::vector<std::string> arguments, const std::string& input = "");

// The text of the engram::Error that the function throws; empty if it throws none.
std::string error_of(const std::function<void()>& function);

// For EXPECT_TRUE(contains(text, part)).
testing::AssertionResult contains(const std::string& text, const std::string& part);

}  // namespace engram::test
