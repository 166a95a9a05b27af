// NumPy's format: a header such as {'descr': '<f4', 'fortran_order': False, 'shape': (3, 28, 28)}, then the numbers.
#include "support/decoding/volume.hpp"

#include <boost/endian/conversion.hpp>

#include <algorithm>
#include <charconv>

namespace engram {
namespace {

constexpr const char* format = ".npy file";

std::string_view value_of(std::string_view header, const std::string& key) {
  const std::size_t start = header.find_first_not_of(": ", header.find(':', header.find(key)));
  if (start == std::string_view::npos) refuse_as_damaged(format, "its header has no " + key);
  return header.substr(start);
}

// As in '<f4'. Booleans are read as bytes.
Element element_of(std::string_view text) {
  Element element{.kind = '?'};
  if (text.size() < 5 || text[0] == '[') return element;
  element.big_endian = text[1] == '>';
  element.kind = text[2] == 'b' ? 'u' : text[2];
  std::from_chars(text.data() + 3, text.data() + text.size(), element.bytes);
  return element;
}

std::vector<Index> shape_of(std::string_view text) {
  text = text.substr(0, text.find(')'));
  std::vector<Index> shape;
  for (std::size_t at = 0; (at = text.find_first_not_of("(, L", at)) != std::string_view::npos;) {
    const auto [end, error] = std::from_chars(text.data() + at, text.data() + text.size(), shape.emplace_back());
    if (error != std::errc()) refuse_as_damaged(format, "its shape is malformed");
    at = end - text.data();
  }
  return shape;
}

// The volume's axes in the array's order. A short last axis holds channels, as does a short second one of four.
std::vector<Axis*> axes_of(const std::vector<Index>& shape, Volume& v) {
  const bool channels_last = shape.back() <= 4;
  if (shape.size() == 2) return {&v.rows, &v.columns};
  if (shape.size() == 3 && channels_last) return {&v.rows, &v.columns, &v.channels};
  if (shape.size() == 3) return {&v.images, &v.rows, &v.columns};
  if (!channels_last && shape[1] <= 4) return {&v.images, &v.channels, &v.rows, &v.columns};
  return {&v.images, &v.rows, &v.columns, &v.channels};
}

class Images {
 public:
  explicit Images(const File& file) {
    if (file.bytes.size() < 12) refuse_as_cut(format);
    const bool first_version = file.bytes[6] == 1;
    const std::size_t start = first_version ? 10 : 12;
    const std::size_t length =
        first_version ? boost::endian::load_little_u16(&file.bytes[8]) : boost::endian::load_little_u32(&file.bytes[8]);
    if (length > file.bytes.size() - start) refuse_as_cut(format);
    const std::string_view header = file.text().substr(start, std::min<std::size_t>(length, 4096));

    const std::vector shape = shape_of(value_of(header, "shape"));
    if (shape.size() < 2 || shape.size() > 4) {
      throw Error("the array's rank is " + std::to_string(shape.size()) +
                  ", so it is no image. Save it as [images x] height x width [x channels].");
    }
    std::vector axes = axes_of(shape, volume_);
    for (std::size_t i = 0; i < shape.size(); ++i) axes[i]->size = shape[i];
    if (!value_of(header, "fortran_order").starts_with("True")) std::ranges::reverse(axes);
    volume_.element = element_of(value_of(header, "descr"));
    volume_.first = file.bytes.data() + start + length;
    if (volume_.pack(axes) > static_cast<Index>(file.bytes.size() - start - length)) refuse_as_cut(format);

    if (value_of(header, "descr").substr(1).starts_with("|b")) volume_.slope = 255;
    scale_ = volume_.natural_scale();
  }

  Index count() const { return volume_.images.size; }
  void read(Index index, Sample sample) const { volume_.put(index, scale_, sample); }

 private:
  Volume volume_;
  Scale scale_;
};

struct Npy {
  static constexpr About about{.name = "npy", .summary = "Reads an image or a stack of images from a NumPy array"};

  static bool recognises(const File& file) { return holds(file.bytes, 0, "\x93NUMPY"); }
  static Images open(const File& file) { return Images(file); }
};

}  // namespace
}  // namespace engram

ENGRAM_LOADER(engram::Npy)
