#include "resample.hpp"

#include <engram/transform.hpp>

#include <cmath>
#include <map>
#include <set>

namespace engram::digitize {
namespace {

constexpr int longest_side = 16384;

// The commonest size of the named array, as height and width; of equally common ones, the median.
std::optional<std::pair<int, int>> usual_size(Samples samples, const char* name) {
  std::map<std::pair<int, int>, int> counts;
  int most = 0;
  for (const Sample& sample : samples) {
    if (const Array image = sample.find(name)) most = std::max(most, ++counts[{image.height(), image.width()}]);
  }
  std::erase_if(counts, [&](const auto& count) { return count.second < most; });
  if (counts.empty()) return std::nullopt;
  return std::next(counts.begin(), std::ssize(counts) / 2)->first;
}

ENGRAM_SIMD void round_to_bytes(const float* values, std::span<std::uint8_t> bytes) {
  for (std::size_t i = 0; i < bytes.size(); ++i)
    bytes[i] = static_cast<std::uint8_t>(static_cast<int>(values[i] + 0.5F));  // NOLINT: never negative
}

struct Digitize {
  static constexpr About about{.name = "digitize", .summary = "Gives every image one size, colour and code"};

  std::optional<int> width;
  std::optional<int> height;
  int largest = 0;
  std::optional<std::string> color = "grey";
  int levels = 0;
  std::string code = "intensity";
  std::optional<int> response_width;
  std::optional<int> response_height;
  std::optional<double> black;
  std::optional<double> white;
  bool guessed_grey = false;

  void describe(Schema& schema) {
    schema.option("width", width, "Pattern width; auto keeps the training images' size or proportions")
        .between(1, longest_side)
        .sets_size();
    schema.option("height", height, "Pattern height").between(1, longest_side).sets_size();
    schema.option("largest", largest, "The longest side of an automatic size; 0 for no limit").at_least(0);
    schema.option("color", color, "Grey or RGB; auto follows the first training images").one_of("grey|color");
    schema.option("levels", levels, "Number of grey levels; 0 keeps the image's own").between(0, 256);
    schema.option("code", code, "Values from 0 to 1, or cut at mid-grey into 0 and 1, or -1 and 1")
        .one_of("intensity|binary|bipolar");
    schema.option("response_width", response_width, "Width of paired responses").between(1, longest_side);
    schema.option("response_height", response_height, "Height of paired responses").between(1, longest_side);
    schema.option("black", black, "The value that is black in float images; auto suits the first training images");
    schema.option("white", white, "The value that is white in them; equal to black, each file keeps its own scale");
    schema.optional_input("mask", "Missing pixels");
    schema.pattern("missing", "The mask on the pattern's grid, if there is one");
  }

  void learn(Samples samples, Call /*call*/) {
    if (levels == 1) throw Error("one grey level leaves nothing to learn. Set levels to 2 or more.");
    resolve_size(samples, "key", height, width);
    resolve_size(samples, "response", response_height, response_width);
    resolve_scale(samples);
    if (color) return;
    color = std::ranges::any_of(samples, [](const Sample& sample) { return sample.key().channels() == 3; }) ? "color"
                                                                                                            : "grey";
    guessed_grey = color == "grey";
  }

  void apply(Sample sample, Call call) const {
    const Array key = sample.key();
    if (guessed_grey && call.training() && key.channels() == 3) {
      throw Error("it is in colour, but the first images are grey. Choose with --set digitize.color=color or grey.");
    }
    if (key.channels() != 1 && key.channels() != 3)
      throw Error("it needs an image, so it must stand before the features.");
    if (white > black && sample.image().type() == Type::f32) {
      std::ranges::copy(std::array{*black, *white}, sample.put<double>("range", {2}).begin());
    }
    const int rows = height.value_or(key.height());
    const int cols = width.value_or(key.width());
    const Array missing = mark_missing(sample, rows, cols);
    if (rows != key.height() || cols != key.width())
      sample.regrid(Affine::stretch(cols, rows, key.width(), key.height()));
    // The range describes the image's own units, so it stops applying once a stage has replaced the key.
    convert(sample, "key", rows, cols, key.data() == sample.image().data() ? sample.find("range") : Array(), missing);
    if (response_height && response_width && sample.has("response"))
      convert(sample, "response", *response_height, *response_width, {}, {});
  }

 private:
  // Files that disagree about their scale took it from their own values. Measurements compare only on a common one.
  void resolve_scale(Samples samples) {
    std::set<double> blacks;
    std::set<double> whites;
    for (const Sample& sample : samples) {
      if (sample.image().type() != Type::f32) continue;
      const Array range = sample.find("range");
      blacks.insert(range ? range.number(0) : 0);
      whites.insert(range ? range.number(1) : 1);
    }
    const bool common = !whites.empty() && (black || white || blacks.size() > 1 || whites.size() > 1);
    black = black.value_or(common ? *blacks.begin() : 0);
    white = white.value_or(common ? *whites.rbegin() : 0);
    if (white < black) throw Error("white is below black. Set both.");
  }

  void resolve_size(Samples samples, const char* name, std::optional<int>& rows, std::optional<int>& cols) const {
    const auto usual = usual_size(samples, name);
    if (!usual) return;
    const double side = std::max(usual->first, usual->second);
    double scale = std::min(1.0, (largest > 0 ? largest : longest_side) / side);
    if (rows) scale = static_cast<double>(*rows) / usual->first;
    if (cols) scale = static_cast<double>(*cols) / usual->second;
    const auto scaled = [&](int size) {
      return std::clamp(static_cast<int>(std::lround(size * scale)), 1, longest_side);
    };
    rows = rows.value_or(scaled(usual->first));
    cols = cols.value_or(scaled(usual->second));
    // The preview is converted next, all at once.
    require_memory(static_cast<double>(samples.size() + 8) * *rows * *cols);
  }

  // An entry is missing if any pixel that it is made of is.
  static Array mark_missing(const Sample& sample, int rows, int cols) {
    const char* name = sample.has("missing") ? "missing" : "mask";
    const Array mask = sample.find(name);
    if (!mask || mask.height() != sample.key().height() || mask.width() != sample.key().width()) return {};
    if (mask.height() == rows && mask.width() == cols) {
      sample.share("missing", sample, name);
      return mask;
    }
    constexpr float rounding_error = 1e-3F;
    std::ranges::transform(resample(mask, rows, cols, 1), sample.put<std::uint8_t>("missing", {rows, cols, 1}).begin(),
                           [](float share) { return share > rounding_error ? UINT8_MAX : 0; });
    return sample.get("missing");
  }

  void convert(const Sample& sample, const char* name, int rows, int cols, const Array& range,
               const Array& missing) const {
    const Array image = sample.get(name);
    const Shape shape{rows, cols, color == "color" ? 3 : 1};
    const bool stays_8bit = image.type() == Type::u8 && !range && levels == 0 && code == "intensity";
    if (stays_8bit && image.shape() == shape) return;
    const std::vector<float> values = resample(image, rows, cols, static_cast<int>(shape[2]));
    if (stays_8bit) {
      round_to_bytes(values.data(), sample.put<std::uint8_t>(name, shape));
      return;
    }

    const double black = range ? range.number(0) : 0;
    const double span = (range ? range.number(1) : white_of(image.type())) - black;
    const std::span<float> out = sample.put<float>(name, shape);
    std::ranges::transform(values, out.begin(),
                           [&](float value) { return span == 0 ? 0 : static_cast<float>((value - black) / span); });
    encode(out, missing.values<std::uint8_t>());
  }

  void encode(std::span<float> values, std::span<const std::uint8_t> missing) const {
    if (levels > 0) {
      const auto top = static_cast<float>(levels - 1);
      for (float& value : values) value = std::clamp(std::floor(value * (top + 1)), 0.0F, top) / top;
    }
    if (code == "intensity") return;
    const float off = code == "bipolar" ? -1 : 0;
    for (float& value : values) value = value >= 0.5F ? 1 : off;
    for (std::size_t i = 0; !missing.empty() && i < values.size(); ++i) {
      if (missing[i / (values.size() / missing.size())] != 0) values[i] = 0;
    }
  }
};

}  // namespace
}  // namespace engram::digitize

ENGRAM_TRANSFORM(engram::digitize::Digitize)
