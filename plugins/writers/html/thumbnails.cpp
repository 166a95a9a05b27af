#include "thumbnails.hpp"

#include "support/encoding.hpp"
#include "support/heat_overlay.hpp"
#include "support/mats.hpp"

#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>

namespace {

using engram::Array;
using engram::Sample;
using engram::support::resized;

constexpr int longest_side = 200;
// The page enlarges pictures this small, which would show JPEG's ringing.
constexpr int longest_lossless_side = 64;

std::string base64(const std::string& bytes) {
  using namespace boost::archive::iterators;
  using Digits = base64_from_binary<transform_width<std::string::const_iterator, 6, 8>>;
  std::string text(Digits(bytes.begin()), Digits(bytes.end()));
  text.append((4 - text.size() % 4) % 4, '=');
  return text;
}

std::string data_uri(const cv::Mat& picture) {
  const Array pixels(picture.data, engram::Type::u8, {picture.rows, picture.cols, picture.channels()});
  return std::max(picture.rows, picture.cols) <= longest_lossless_side
             ? "data:image/png;base64," + base64(engram::encode_png(pixels))
             : "data:image/jpeg;base64," + base64(engram::encode_jpeg(pixels));
}

cv::Mat reduced(const cv::Mat& picture) {
  const double scale = std::min(1.0, static_cast<double>(longest_side) / std::max(picture.rows, picture.cols));
  return resized(picture, {std::max(1, cvRound(picture.cols * scale)), std::max(1, cvRound(picture.rows * scale))});
}

// Reduced to 8 bits on the scale of the sample's image, so that the pictures of one sample can be compared.
cv::Mat displayed(const cv::Mat& picture, const Sample& sample) {
  std::pair<float, float> range{0, engram::white_of(engram::type_of(picture))};
  if (engram::type_of(picture) == sample.image().type()) range = engram::support::display_range(sample);
  const double gain = 255.0 / std::max(range.second - range.first, 1e-30F);
  cv::Mat bytes;
  reduced(picture).convertTo(bytes, CV_8U, gain, -gain * range.first);
  return bytes;
}

cv::Mat in_colour(const cv::Mat& picture) { return engram::support::repeated(picture, 3 / picture.channels()); }

cv::Rect part_to_show(const Sample& sample) {
  const cv::Rect whole(0, 0, sample.image().width(), sample.image().height());
  const Array box = sample.find("box");
  if (box.size() != 4) return whole;
  const cv::Rect part = whole & cv::Rect(cv::Rect2d(box.number(0), box.number(1), box.number(2), box.number(3)));
  return part.empty() ? whole : part;
}

// The image, or the part in its `box`, with any true defect outlined.
std::string input_thumbnail(const Sample& sample) {
  cv::Mat picture = displayed(engram::mat_of(sample.image())(part_to_show(sample)), sample);
  if (const Array mask = sample.find("true_mask")) {
    const cv::Mat defect = resized(engram::mat_of(mask), picture.size()) > 0;
    cv::Mat around;
    cv::dilate(defect, around, {}, {-1, -1}, 2);
    picture = in_colour(picture).setTo(cv::Scalar(0, 230, 90), around > defect);
  }
  return data_uri(picture);
}

}  // namespace

std::map<std::string, std::string> thumbnails(const Sample& sample) {
  std::map<std::string, std::string> pictures{{"input", input_thumbnail(sample)}};
  const Array image = sample.image();
  if (sample.has("map_threshold")) {
    std::vector<std::uint8_t> rgb = engram::support::heat_overlay(sample);
    pictures["overlay"] = data_uri(reduced(cv::Mat(image.height(), image.width(), CV_8UC3, rgb.data())));
  }
  if (const Array reconstruction = sample.find("reconstruction")) {
    const Array truth = sample.find("true_image");
    const cv::Mat result = displayed(engram::mat_of(reconstruction), sample);
    const cv::Mat reference = displayed(engram::mat_of(truth ? truth : image), sample);
    cv::Mat difference;
    cv::absdiff(in_colour(result), in_colour(resized(reference, result.size())), difference);
    pictures["result"] = data_uri(result);
    pictures["difference"] = data_uri(difference);
    if (truth) pictures["truth"] = data_uri(reference);
  }
  return pictures;
}

std::optional<std::string> thumbnail_of_file(const std::string& path, const engram::Store& scratch) {
  try {
    scratch.remove("range");
    engram::load_image(path, scratch);
  } catch (const engram::Error&) {
    return std::nullopt;
  }
  return input_thumbnail(Sample(scratch.raw()));
}
