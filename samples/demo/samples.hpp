// The project's own sample images. All are 8-bit, and BGR or grey.
#pragma once

#include "support/shapes.hpp"

#include <array>
#include <string_view>

namespace samples {

constexpr int face_width = 92;
constexpr int face_height = 112;
constexpr std::array<std::string_view, 8> people{"ana", "ben", "cleo", "dev", "elsa", "finn", "gita", "hugo"};

// Pose, expression and light come from `random`.
cv::Mat draw_face(int person, cv::RNG& random);

// Typeface, weight, slant and place come from `random`.
cv::Mat draw_letter(char letter, cv::RNG& random);

constexpr std::array<std::string_view, 4> part_kinds{"good", "scratch", "stain", "chip"};

struct Part {
  cv::Mat image;
  cv::Mat defect;  // 255 on the defect
};
Part draw_part(std::string_view kind, cv::RNG& random);

// Turns and scales an image about its centre, and shifts it. Corners take the nearest edge's colour.
inline cv::Mat posed(const cv::Mat& image, double degrees, double scale, const cv::Point2d& shift) {
  cv::Matx23d pose = cv::getRotationMatrix2D(cv::Point2f(cv::Point(image.cols, image.rows)) / 2, degrees, scale);
  pose(0, 2) += shift.x;
  pose(1, 2) += shift.y;
  cv::Mat moved;
  cv::warpAffine(image, moved, pose, image.size(), cv::INTER_LINEAR, cv::BORDER_REPLICATE);
  return moved;
}

// What a camera makes of a scene: fewer pixels, a gain, and sensor noise.
inline cv::Mat photographed(const cv::Mat& scene, const cv::Size& size, double gain, cv::RNG& random) {
  cv::Mat photo;
  cv::resize(scene, photo, size, 0, 0, cv::INTER_AREA);
  cv::Mat noise(size, CV_32FC(scene.channels()));
  random.fill(noise, cv::RNG::NORMAL, cv::Scalar::all(0), cv::Scalar::all(1.5));
  cv::addWeighted(photo, gain, noise, 1, 0, photo, CV_8U);
  return photo;
}

}  // namespace samples
