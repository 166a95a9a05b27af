// A turned steel flange with a brass bush, seen from above on a dark belt.
#include "samples.hpp"

namespace samples {
namespace {

constexpr int side = 384;
constexpr int photo_side = 192;
constexpr double rim = 166;

cv::Point2d polar(double radius, double angle) {
  return {side / 2.0 + radius * std::cos(angle), side / 2.0 + radius * std::sin(angle)};
}

cv::Vec3d belt() { return {54, 46, 40}; }

cv::Vec3d flange_at(const cv::Point2d& point) {
  const cv::Vec3d steel(196, 188, 180);
  const cv::Point2d offset = point - polar(0, 0);
  const double radius = cv::norm(offset);
  const double angle = std::atan2(offset.y, offset.x);
  const double bevel = 0.78 + 0.3 * std::cos(angle - 0.9);  // lit from the upper left
  if (radius > rim || radius < 38) return belt();
  if (radius < 45) return cv::Vec3d(84, 164, 204) * bevel;

  const double sheen = 0.93 + 0.1 * std::cos(2 * (angle - 0.9)) + 0.012 * std::sin(radius * 0.9);
  if (radius < 64) return cv::Vec3d(84, 164, 204) * sheen;
  if (radius < 67 || std::abs(radius - 82) < 1.5) return steel * 0.55;
  if (radius > rim - 8) return steel * (1.56 - bevel);

  const cv::Point2d from_hole = point - polar(121, std::round(angle * 3 / CV_PI) * CV_PI / 3);
  if (cv::norm(from_hole) < 14) return belt();
  if (cv::norm(from_hole) < 20) return steel * (0.78 + 0.3 * std::cos(std::atan2(from_hole.y, from_hole.x) - 0.9));
  return steel * sheen;
}

cv::Mat good_flange() {
  cv::Mat_<cv::Vec3b> image(side, side);
  for (int y = 0; y < side; ++y) {
    for (int x = 0; x < side; ++x) image(y, x) = flange_at(cv::Point2d(x, y));
  }
  return image;
}

// Marks a defect in `where` and returns its colour. It lies between two bolt holes.
cv::Scalar draw_defect(std::string_view kind, cv::Mat& where, cv::RNG& random) {
  const double angle = (random.uniform(0, 6) + 0.5) * CV_PI / 3;
  if (kind == "scratch") {
    const double lean = random.uniform(-0.25, 0.25);
    const std::vector<cv::Point> path{polar(88, angle - lean), polar(120, angle + random.uniform(-0.04, 0.04)),
                                      polar(154, angle + lean)};
    cv::polylines(where, path, false, 255, 4);
    return {84, 80, 78};
  }
  const bool stain = kind == "stain";
  for (int blot = 0; blot < 4; ++blot) {
    const double radius = stain ? random.uniform(104.0, 134.0) : random.uniform(rim - 6, rim);
    const cv::Point centre = polar(radius, angle + random.uniform(-0.1, 0.1));
    cv::circle(where, centre, random.uniform(9, 15), 255, cv::FILLED);
  }
  cv::circle(where, polar(0, 0), static_cast<int>(rim) + 15, 0, 30);  // nothing beyond the rim
  return stain ? cv::Scalar(62, 98, 150) : cv::Scalar(belt());
}

}  // namespace

Part draw_part(std::string_view kind, cv::RNG& random) {
  static const cv::Mat flange = good_flange();
  cv::Mat scene = flange.clone();
  cv::Mat defect(side, side, CV_8UC1, cv::Scalar(0));
  if (kind != "good") {
    const cv::Scalar paint = draw_defect(kind, defect, random);
    scene.setTo(paint, defect);
    cv::addWeighted(scene, 0.85, flange, 0.15, 0, scene);
  }

  const cv::Point2d shift{random.uniform(-3.0, 3.0), random.uniform(-3.0, 3.0)};
  const double turn = random.uniform(-2.0, 2.0);
  const double gain = random.uniform(0.96, 1.04);
  cv::resize(posed(defect, turn, 1, shift), defect, {photo_side, photo_side}, 0, 0, cv::INTER_AREA);
  return {photographed(posed(scene, turn, 1, shift), defect.size(), gain, random), defect > 96};
}

}  // namespace samples
