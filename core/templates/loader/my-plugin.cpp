#include <engram/loader.hpp>  // opens with all that a loader may provide

#include <sstream>

// A text format: the word below, the width and the height, then each pixel's grey level from 0 to 1.
struct MyPlugin {
  static constexpr engram::About about{.name = "my-plugin", .summary = "Reads grey levels written as text"};
  static constexpr std::string_view magic = "GREYS ";

  bool recognises(const engram::File& file) const { return file.text().starts_with(magic); }

  // Runs on many threads at once. The host puts the file's name before an error.
  void load(const engram::File& file, engram::Sample sample) const {
    std::istringstream numbers{std::string(file.text().substr(magic.size()))};
    engram::Index width = 0;
    engram::Index height = 0;
    numbers >> width >> height;
    for (float& pixel : engram::put_image<float>(sample, height, width, 1)) {
      if (!(numbers >> pixel)) throw engram::Error("the file ends early. Replace it.");
    }
  }
};

ENGRAM_LOADER(MyPlugin)
