#include <engram/writer.hpp>

#include <filesystem>
#include <map>

#include "support/deep_png.hpp"

namespace engram {

// A photo goes, byte for byte, to each person named in it; and to `unknown` if it shows a stranger or no face.
struct Albums {
  static constexpr About about{.name = "albums", .summary = "Copies each photo into a folder a person, or unknown"};

  static void describe(Schema& schema) {
    schema.input("label", "The person's name");
    schema.file("album", "The copy of the photo in this person's folder");
  }

  static void write(Samples samples, Destination out) {
    std::map<std::string, std::vector<Sample>> albums;
    for (const Sample& sample : samples) {
      const Array label = sample.find("label");
      const std::string_view name = label ? out.label_name(static_cast<int>(label.number())) : "";
      albums[std::string(name.empty() ? "unknown" : name)].push_back(sample);
    }
    // Every copy is named after the first sample, which has the photo's own name.
    std::map<std::string, std::string> copies;
    for (const auto& [album, faces] : albums) copies[album] = copy_into(album, samples.front(), out);
    for (const auto& [album, faces] : albums) {
      for (const Sample& face : faces) face.put_text("files.album", copies[album]);
    }
  }

  static std::string copy_into(const std::string& album, const Sample& sample, const Destination& out) {
    const std::filesystem::path source(sample.get("path").text());
    if (!std::filesystem::is_regular_file(source)) {  // an image that a program holds in memory
      std::string copy = out.path(sample, "album", "png", album.c_str());
      support::write_deep_png(copy, sample.image(), sample);
      return copy;
    }
    std::string copy = out.path(sample, "album", source.extension().c_str(), album.c_str());
    std::filesystem::copy_file(source, copy);
    return copy;
  }
};

}  // namespace engram

ENGRAM_WRITER(engram::Albums)
