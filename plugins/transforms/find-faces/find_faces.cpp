#include <engram/sdk/opencv.hpp>
#include <engram/transform.hpp>

#include <fmt/format.h>

#include <cmath>
#include <numbers>

#include "detector.hpp"

namespace engram::faces {

// Turns a photo into one sample a face, upright and at one size.
struct FindFaces {
  static constexpr About about{.name = "find-faces", .summary = "Finds the faces in a photo and aligns each"};
  double smallest = 0.016;
  double votes = 22;
  std::optional<Detector> detector;

  void describe(Schema& schema) {
    schema.option("smallest", smallest, "The narrowest face, as a share of the photo's longer side; 30 pixels at least")
        .between(0.002, 1)
        .adjustable();
    schema.option("votes", votes, "Evidence that a face needs; less finds more faces, and more false ones")
        .at_least(1)
        .adjustable();
    schema.optional_input("mask", "Pixels not to look at");
    schema.pattern("missing", "The mask on the face's grid, if it covers any of it");
    schema.field("box", "The face's x, y, width and height; null for a photo with no face");
  }

  void prepare(Call /*call*/) { detector.emplace(data_folder() + "/cascades"); }

  void apply(Sample sample, Call call) const {
    const Photo photo(sample.key(), sample.missing());
    const double narrowest = std::max(30.0, smallest * std::max(photo.size().width, photo.size().height));
    const std::vector<Pose> faces = detector.value().find(photo, narrowest, votes);

    // A label names one person, and nothing tells which of several faces is theirs.
    if (call.training() && faces.size() > 1) {
      sample.put_text("drop_reason", fmt::format("it shows {} faces. Crop it to the one that is meant.", faces.size()));
    } else if (faces.empty()) {
      sample.put_text("drop_reason", "no face was found in it.");
    } else {
      for (const Pose& face : faces) cut_out(photo, face, sample.fork());
    }
    sample.drop();
  }

  static void cut_out(const Photo& photo, const Pose& face, const Sample& sample) {
    const auto [left, top] = sample.to_source()(face.x - face.size / 2, face.y - face.size / 2);
    const auto [right, bottom] = sample.to_source()(face.x + face.size / 2, face.y + face.size / 2);
    const cv::Rect box = cv::Rect(cv::Point(cvCeil(left), cvCeil(top)), cv::Point(cvCeil(right), cvCeil(bottom))) &
                         cv::Rect(0, 0, sample.image().width(), sample.image().height());
    std::ranges::copy(std::array{box.x, box.y, box.width, box.height}, sample.put<std::int32_t>("box", {4}).begin());

    // From the forehead to the chin, and little of the hair and background, which change from day to day.
    const double tilt = face.tilt * std::numbers::pi / 180;
    const double lower = 0.04 * face.size;
    const Pose centre{face.x - lower * std::sin(tilt), face.y + lower * std::cos(tilt), face.size, face.tilt};
    const Crop crop = photo.crop(centre, 92, {80, 96});
    put_mat(sample, "key", crop.pixels);
    sample.regrid(crop.to_photo);
    sample.remove("missing");
    if (const cv::Mat missing = photo.missing_in(crop); !missing.empty() && cv::countNonZero(missing) > 0)
      put_mat(sample, "missing", missing);
  }
};

}  // namespace engram::faces

ENGRAM_TRANSFORM(engram::faces::FindFaces)
