// MNIST's format: two zero bytes, an element code, a rank, the sizes, then the numbers, all big-endian.
#include "support/decoding/gzip.hpp"
#include "support/decoding/volume.hpp"

#include <fmt/format.h>
#include <boost/endian/conversion.hpp>

#include <cmath>
#include <filesystem>
#include <fstream>
#include <optional>

namespace engram {
namespace {

namespace fs = std::filesystem;

constexpr int most_rank = 4;

std::optional<Element> element_of(ByteSpan header) {
  if (header.size() < 4 || header[0] != 0 || header[1] != 0 || header[3] < 1 || header[3] > most_rank) return {};
  constexpr std::array<std::pair<int, Element>, 6> codes{{{0x08, {'u', 1, true}},
                                                          {0x09, {'i', 1, true}},
                                                          {0x0B, {'i', 2, true}},
                                                          {0x0C, {'i', 4, true}},
                                                          {0x0D, {'f', 4, true}},
                                                          {0x0E, {'f', 8, true}}}};
  for (const auto& [code, element] : codes) {
    if (code == header[2]) return element;
  }
  return {};
}

struct IdxArray {
  int rank = 0;
  Volume volume;
  Contents contents;

  IdxArray(ByteSpan file, const std::string& format) {
    const std::vector header = peek(file, 4 + 4 * most_rank);
    const std::optional element = element_of(header);
    if (!element) refuse_as_damaged(format, "it has no idx header");
    rank = header[3];
    const Index header_length = 4 + 4 * rank;
    if (std::ssize(header) < header_length) refuse_as_cut(format);

    volume.element = *element;
    const std::array axes{&volume.images, &volume.rows, &volume.columns, &volume.channels};
    for (int axis = 0; axis < rank; ++axis) axes.at(axis)->size = boost::endian::load_big_u32(&header[4 + 4 * axis]);
    const Index length = volume.pack({&volume.channels, &volume.columns, &volume.rows, &volume.images});
    contents = Contents(file, header_length + length, format);
    volume.first = contents.data() + header_length;
  }
};

// train-images-idx3-ubyte.gz has its labels in train-labels-idx1-ubyte, gzipped or not.
std::optional<fs::path> label_file_beside(const fs::path& images) {
  std::string name = (images.extension() == ".gz" ? images.stem() : images.filename()).string();
  for (const auto& [from, to] : {std::pair{"images", "labels"}, {"idx3", "idx1"}, {"idx4", "idx1"}}) {
    if (const std::size_t at = name.rfind(from); at != std::string::npos) name.replace(at, std::strlen(from), to);
  }
  for (const char* ending : {"", ".gz"}) {
    fs::path labels = images.parent_path() / (name + ending);
    if (!images.filename().string().starts_with(name) && fs::is_regular_file(labels)) return labels;
  }
  return {};
}

std::vector<Index> read_labels(const fs::path& path, Index image_count) {
  const std::string format = "label file " + path.filename().string();
  const Buffer file(static_cast<Index>(fs::file_size(path)));
  if (!std::ifstream(path, std::ios::binary).read(file.as<char>(), std::ssize(file))) {
    throw Error("the " + format + " cannot be read.");
  }
  const IdxArray array(file.bytes(), format);
  if (array.volume.images.size != image_count) {
    throw Error(fmt::format("it has {} images, but the {} has {} labels. Put the matching label file beside it.",
                            image_count, format, array.volume.images.size));
  }
  std::vector<Index> labels(image_count);
  for (Index i = 0; i < image_count; ++i) labels[i] = std::llround(array.volume.value(i));
  return labels;
}

class Images {
 public:
  explicit Images(const File& file) : array_(file.bytes, "idx file") {
    if (array_.rank == 2) throw Error("the idx file holds a table. Save it as images x height x width.");
    if (count() == 0) return;
    scale_ = array_.volume.natural_scale();
    if (const auto path = label_file_beside(file.path)) labels_ = read_labels(*path, count());
  }

  Index count() const { return array_.rank == 1 ? 0 : array_.volume.images.size; }  // a label file has no images
  void read(Index index, Sample sample) const {
    array_.volume.put(index, scale_, sample);
    if (!labels_.empty()) sample.put_text("given_label", fmt::format_int(labels_[index]).c_str());
  }

 private:
  IdxArray array_;
  Scale scale_;
  std::vector<Index> labels_;
};

struct Idx {
  static constexpr About about{.name = "idx",
                               .summary = "Reads MNIST's idx files, gzipped or not, with the labels beside them"};

  static bool recognises(const File& file) { return element_of(peek(file.bytes, 4)).has_value(); }
  static Images open(const File& file) { return Images(file); }
};

}  // namespace
}  // namespace engram

ENGRAM_LOADER(engram::Idx)
