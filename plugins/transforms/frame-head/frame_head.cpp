#include "pose.hpp"

#include <engram/sdk/opencv.hpp>
#include <engram/transform.hpp>

namespace head = engram::head;
using engram::support::resized;

namespace {

constexpr double search_side = 128;
// Integer slices that are darker than this many levels hold noise alone.
constexpr float least_tissue_level = 8;

}  // namespace

struct FrameHead {
  static constexpr engram::About about{
      .name = "frame-head",
      .summary = "Brings the head in an axial MRI slice to one place, size, angle and brightness"};
  int channel = 1;

  void describe(engram::Schema& schema) {
    schema.option("channel", channel, "Which channel of a three-channel file holds the scan; 1 is green").between(0, 2);
  }

  void apply(engram::Sample sample, engram::Call /*call*/) const {
    const engram::Array key = sample.key();
    const cv::Mat hidden = hidden_of(sample);
    cv::Mat slice = scan_of(key);
    // Brightness counts from air, which is not 0 in a standardised or offset scan.
    double air = 0;
    cv::minMaxLoc(slice, &air, nullptr, nullptr, nullptr, ~hidden);
    slice -= air;
    slice.setTo(0, hidden);
    cv::Mat framed = engram::put_mat(sample, "key", engram::Type::u8, head::side, head::side, 1);
    sample.remove("missing");

    const double shrink = search_side / std::max(slice.cols, slice.rows);
    const cv::Size size(std::max(1, cvRound(slice.cols * shrink)), std::max(1, cvRound(slice.rows * shrink)));
    const cv::Mat small = resized(slice, size);
    const cv::Mat silhouette = head::silhouette_of(small);
    // A slice beyond the end of the head is normal, and stays blank.
    if (cv::countNonZero(silhouette) == 0) {
      return sample.regrid(engram::Affine::stretch(head::side, head::side, slice.cols, slice.rows));
    }

    head::Pose pose = head::pose_of(small, silhouette);
    const cv::Mat inside = pose.framed(silhouette) > 127;
    const auto [x, y] =
        engram::Affine::stretch(size.width, size.height, slice.cols, slice.rows)(pose.centre.x, pose.centre.y);
    pose = {{x, y}, pose.angle, pose.scale / shrink};
    sample.regrid(pose.to_slice());

    // What is masked takes the place of its mirror image, and so shows no asymmetry.
    const double sigma = std::max(0.3, 0.4 * pose.scale);
    cv::Mat picture = pose.framed(head::gaussian(slice, sigma));
    head::mirrored(picture).copyTo(picture, pose.framed(head::gaussian(hidden, sigma)) > 8);

    // Lesions are bright, so the darker of each pair of mirror pixels is the normal one.
    const float tissue = head::typical(cv::min(picture, head::mirrored(picture)), head::depth_of(inside));
    const float level = key.type() == engram::Type::f32 ? tissue : std::max(tissue, least_tissue_level);
    if (level <= 0) return;
    picture.convertTo(picture, CV_8U, 255 / (head::white * level));
    cv::Mat(cv::max(picture, 1)).copyTo(framed, inside);
  }

 private:
  cv::Mat scan_of(const engram::Array& key) const {
    cv::Mat scan;
    cv::extractChannel(engram::support::picture_of(key), scan, key.channels() == 1 ? 0 : channel);
    scan.convertTo(scan, CV_32F);
    return scan;
  }

  static cv::Mat hidden_of(const engram::Sample& sample) {
    const cv::Size size = engram::mat_of(sample.key()).size();
    const engram::Array mask = sample.missing();
    if (!mask) return cv::Mat::zeros(size, CV_8U);
    if (cv::countNonZero(engram::mat_of(mask)) == mask.size()) {
      throw engram::Error("the mask hides the whole slice. It should be non-zero only in the region to ignore.");
    }
    return resized(engram::mat_of(mask) != 0, size);
  }
};

ENGRAM_TRANSFORM(FrameHead)
