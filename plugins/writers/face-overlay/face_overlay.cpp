#include <engram/sdk/opencv.hpp>
#include <engram/writer.hpp>

#include <opencv2/imgproc.hpp>

#include "lettering.hpp"
#include "support/encoding.hpp"
#include "support/levels.hpp"

namespace engram {
namespace {

// A frame, with the name in black on a tab above it, moved into the picture if need be.
void draw(cv::Mat& canvas, const cv::Rect& box, const std::string& name, const cv::Scalar& colour) {
  const int height = std::max({16, box.width / 6, std::max(canvas.rows, canvas.cols) / 80});
  cv::rectangle(canvas, box, colour, height / 8);

  cv::Mat tab;
  cv::cvtColor(255 - lettering(data_folder() + "/fonts/DejaVuSans.ttf", name, height), tab, cv::COLOR_GRAY2RGB);
  cv::multiply(tab, colour, tab, 1.0 / 255);
  const cv::Point corner(std::max(0, std::min(box.x, canvas.cols - tab.cols)), std::max(0, box.y - tab.rows));
  const cv::Rect shown = cv::Rect(corner, tab.size()) & cv::Rect({}, canvas.size());
  tab(shown - corner).copyTo(canvas(shown));
}

}  // namespace

struct FaceOverlay {
  static constexpr About about{.name = "face-overlay", .summary = "Draws each face's box and name on the photo"};

  static void describe(Schema& schema) {
    schema.input("box", "Where the face is");
    schema.input("label", "The person's name");
    schema.file("overlay", "The photo, with known faces framed in green and strangers in amber");
  }

  static void write(Samples samples, Destination out) {
    std::vector<std::uint8_t> rgb = support::displayed_rgb(samples.front());
    const Array picture(rgb.data(), Type::u8, {samples.front().image().height(), samples.front().image().width(), 3});
    cv::Mat canvas = mat_of(picture);
    for (const Sample& sample : samples) {
      const auto box = sample.find("box").values<std::int32_t>();
      if (box.empty()) continue;
      const std::string name(out.label_name(static_cast<int>(sample.get("label").number())));
      draw(canvas, {box[0], box[1], box[2], box[3]}, name.empty() ? "unknown" : name,
           name.empty() ? cv::Scalar(255, 190, 40) : cv::Scalar(90, 230, 120));
    }
    write_png(out.path(samples, "overlay", "png"), picture);
  }
};

}  // namespace engram

ENGRAM_WRITER(engram::FaceOverlay)
