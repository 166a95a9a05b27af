// Public test files, against the figures that reference.py took with other libraries.
#include "decoded.hpp"

#include <cmath>
#include <map>
#include <sstream>

namespace engram::test {
namespace {

struct Figures {
  Index images = 0, height = 0, width = 0;
  double mean = 0;
  double signed_mean = 0;  // with signs that vary by position: an error of e in each pixel moves it by about e
};

Figures figures_of(const std::vector<host::Store>& samples, bool own_units) {
  const Array first = samples.front().find("image");
  Figures figures{std::ssize(samples), first.height(), first.width()};
  std::uint64_t count = 0;
  for (const host::Store& sample : samples) {
    const Array image = sample.find("image");
    const double unit = own_units ? white_of(image.type()) : 1;
    const int copies = 3 / image.channels();
    for (const float value : image.floats()) {
      for (int copy = 0; copy < copies; ++copy, ++count) {
        figures.mean += value;
        figures.signed_mean += count * count % 1009 % 2 == 1 ? value * unit : -value * unit;
      }
    }
    if (&sample == &samples.back()) figures.mean *= unit;
  }
  figures.mean /= static_cast<double>(count);
  figures.signed_mean /= std::sqrt(count);
  return figures;
}

TEST(LoadersOnData, DecodeAsInPillowPydicomAndNibabel) {
  ENGRAM_NEEDS(data("formats"));
  const std::vector rows = lines_of(read(source_folder() / "tests/plugins/loaders/reference.tsv"));
  ASSERT_GT(rows.size(), 200);
  for (const std::string& row : std::span(rows).subspan(1)) {
    std::string name;
    Figures expected;
    std::istringstream(row) >> name >> expected.images >> expected.height >> expected.width >> expected.mean >>
        expected.signed_mean;
    SCOPED_TRACE(name);
    const bool medical = name.starts_with("dicom") || name.starts_with("nifti");
    const Figures found = figures_of(decode(data("formats/" + name)), medical);
    EXPECT_EQ(std::tie(found.images, found.height, found.width),
              std::tie(expected.images, expected.height, expected.width));
    // Pillow keeps only the high byte of 16-bit colour.
    const double tolerance = medical ? 1e-5 * (expected.mean + std::abs(expected.signed_mean)) : 1.0 / 255;
    EXPECT_NEAR(found.mean, expected.mean, tolerance);
    EXPECT_NEAR(found.signed_mean, expected.signed_mean, 2 * tolerance);
  }
}

TEST(LoadersOnData, AreRefusedWhenCut) {
  ENGRAM_NEEDS(data("formats"));
  const Scratch scratch;
  for (const char* folder : {"mixed", "dicom", "nifti", "no-extension"}) {
    for (const auto& entry : fs::directory_iterator(data("formats") + "/" + folder)) {
      if (entry.path().stem() == "LICENSE") continue;
      const std::string whole = read(entry.path());
      for (const std::size_t length : {whole.size() / 2, whole.size() / 5, std::size_t{150}}) {
        const std::string cut = scratch.write("cut", whole.substr(0, length));
        EXPECT_NE(error_of([&] { decode(cut); }), "") << entry.path() << " cut at " << length;
      }
    }
  }
}

TEST(LoadersOnData, MnistHasItsPublishedClassCounts) {
  ENGRAM_NEEDS(data("mnist"));
  std::map<std::string, int> counts;
  for (const host::Store& digit : decode(data("mnist/t10k-images-idx3-ubyte.gz"))) {
    ++counts[std::string(digit.find("given_label").text())];
  }
  const std::map<std::string, int> published{{"0", 980}, {"1", 1135}, {"2", 1032}, {"3", 1010}, {"4", 982},
                                             {"5", 892}, {"6", 958},  {"7", 1028}, {"8", 974},  {"9", 1009}};
  EXPECT_EQ(counts, published);
}

}  // namespace
}  // namespace engram::test
