// OpenCV's codecs take over 100 ms to load, so they serve only the formats that no other loader reads.
#include "headers.hpp"
#include "support/decoding/volume.hpp"

#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

namespace engram {
namespace {

cv::Mat decode(ByteSpan file, const std::string& format) {
  if (file.size() > std::numeric_limits<int>::max())
    throw Error("the " + format + " is over 2 GB. Convert it to TIFF.");
  cv::Mat image = cv::imdecode(cv::_InputArray(file.data(), static_cast<int>(file.size())), cv::IMREAD_UNCHANGED);
  if (image.empty()) {
    throw Error("the " + format +
                " is damaged, or of a kind that OpenCV cannot read. Replace it, or convert it to PNG.");
  }
  if (image.channels() == 4) {
    cv::Mat alpha;
    cv::extractChannel(image, alpha, 3);
    // Many programs write 32-bit BMPs whose fourth byte is only padding.
    cv::cvtColor(image, image, cv::countNonZero(alpha) == 0 ? cv::COLOR_BGRA2RGB : cv::COLOR_BGRA2RGBA);
  } else if (image.channels() == 3) {
    cv::cvtColor(image, image, cv::COLOR_BGR2RGB);
  }
  return image;
}

struct OpenCv {
  static constexpr About about{.name = "opencv",
                               .summary = "Reads BMP, JPEG 2000, PFM, Radiance and Sun raster files with OpenCV"};

  static bool recognises(const File& file) { return read_header(file.bytes).has_value(); }

  static void load(const File& file, Sample sample) {
    const Header header = read_header(file.bytes).value_or(Header{});
    if (header.height <= 0 || header.width <= 0) refuse_as_damaged(header.format, "its header gives no size");
    check_image_size(header.height, header.width);
    if (header.cut) refuse_as_cut(header.format);

    const cv::Mat image = decode(file.bytes, header.format);
    const Raster raster{image.rows, image.cols, image.channels()};
    if (image.depth() == CV_8U) return put_pixels(sample, raster, image.ptr<std::uint8_t>());
    if (image.depth() == CV_16U) return put_pixels(sample, raster, image.ptr<std::uint16_t>());
    const Volume floats = interleaved(image.data, {'f', static_cast<int>(image.elemSize1())}, raster);
    floats.put(0, floats.natural_scale(), sample);
  }
};

}  // namespace
}  // namespace engram

ENGRAM_LOADER(engram::OpenCv)
