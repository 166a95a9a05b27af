// Portraits, drawn at three times their size. Coordinates are pixels of the finished picture.
#include "samples.hpp"

namespace samples {
namespace {

constexpr double zoom = 3;

enum class Hair : std::uint8_t { bald, cropped, parted, bob, flowing, curly };

struct Looks {
  unsigned skin;  // 0xRRGGBB
  unsigned hair_colour;
  unsigned shirt;
  Hair hair;
  double head_width;
  double head_height;
  double eye_spacing;
  double eye_level;
  double mouth_width;
  bool glasses;
  bool beard;
};

constexpr std::array<Looks, people.size()> everyone{{
    {0xE8B48E, 0x4A2C1C, 0xC2504A, Hair::flowing, 26, 35, 11.5, 52, 9, false, false},
    {0xF0C4A4, 0x8A5A2E, 0x3F6C9E, Hair::parted, 29, 37, 13, 51, 10, true, false},
    {0x9C6644, 0x201814, 0xE0A93B, Hair::curly, 27, 34, 12.5, 54, 11, false, false},
    {0xC48A5E, 0x1E1A1A, 0x4C8A68, Hair::cropped, 28, 38, 12, 50, 9, false, true},
    {0xF6D2B8, 0xD9B25F, 0x5B5F97, Hair::bob, 25, 34, 11, 55, 8, false, false},
    {0xF3C8AC, 0xB8532A, 0x39424E, Hair::cropped, 25, 38, 10.5, 49, 11, false, false},
    {0xB97C52, 0x2A1E22, 0x2E8C96, Hair::bob, 28, 35, 13, 52, 9, true, false},
    {0xE2AE8A, 0x9A9A98, 0x7A4E6E, Hair::bald, 31, 37, 14, 53, 10, true, true},
}};

cv::Scalar colour(unsigned rgb, double brightness = 1) {
  return cv::Scalar(rgb & 255U, (rgb >> 8U) & 255U, rgb >> 16U) * brightness;
}

struct Portrait {
  const Looks& looks;
  double turn;  // how far the features lie to one side
  double smile;
  cv::Mat canvas{cv::Size2d(face_width * zoom, face_height* zoom), CV_8UC3, colour(0xCBD5DC)};

  // x is measured from the middle. Angles run clockwise from the right; a stroke of 0 fills.
  void oval(const cv::Point2d& centre, const cv::Size2d& radii, const cv::Scalar& paint, double stroke = 0,
            double from = 0, double to = 360, double tilt = 0) {
    cv::ellipse(canvas, (centre + cv::Point2d(face_width / 2.0, 0)) * zoom, radii * zoom, tilt, from, to, paint,
                stroke > 0 ? cvRound(stroke * zoom) : cv::FILLED);
  }

  void draw_body() {
    const double width = looks.head_width;
    const cv::Scalar hair = colour(looks.hair_colour, 0.8);
    if (looks.hair == Hair::flowing) oval({0, 66}, {width + 11, 56}, hair);
    if (looks.hair == Hair::bob) oval({0, 62}, {width + 9, 50}, hair, 0, 150, 390);
    if (looks.hair == Hair::bob) oval({0, 72}, {width + 7, 15}, hair);
    for (int i = 0; looks.hair == Hair::curly && i <= 11; ++i) {
      const double angle = CV_PI * (0.9 + 1.2 * i / 11);
      oval({(width + 3) * std::cos(angle), 51 + 34 * std::sin(angle)}, {11, 11}, hair);
    }
    oval({0, 122}, {46, 25}, colour(looks.shirt));
    oval({0, 90}, {13, 17}, colour(looks.skin, 0.8));
  }

  void draw_head() {
    const double width = looks.head_width;
    const double top = 55 - looks.head_height;
    const cv::Scalar hair = colour(looks.hair_colour);
    for (const double side : {-1, 1}) {
      oval({side * width - turn / 3, looks.eye_level + 5}, {4.5, 7}, colour(looks.skin, 0.88));
    }
    for (int ring = 0; ring < 10; ++ring) {
      oval({turn * ring / 15, 55}, {width - 0.8 * ring, looks.head_height - 0.5 * ring},
           colour(looks.skin, 0.9 + 0.011 * ring));
    }
    if (looks.beard) {
      oval({0, 64}, {width - 0.5, looks.head_height - 6}, hair, 0, 0, 180);
      oval({turn / 2, 62}, {width - 4, 9}, colour(looks.skin), 0, 0, 180);
      oval({turn, 77}, {looks.mouth_width + 2, 5}, colour(looks.skin, 0.95));
    }
    if (looks.hair == Hair::cropped || looks.hair == Hair::curly) {
      oval({0, top + 19}, {width - 0.5, 23}, hair, 0, 180, 360);
      oval({turn / 2, top + 21}, {width - 6, 9}, colour(looks.skin), 0, 180, 360);
    } else if (looks.hair != Hair::bald) {
      const double parting = looks.hair == Hair::flowing ? 0 : 6;
      oval({parting - 15, top + 10}, {21 + parting, 10}, hair, 0, 0, 360, -42 + 2 * parting);
      oval({parting / 2 + 15, top + 10}, {21 - parting / 2, 10}, hair, 0, 0, 360, 42 + parting);
    }
  }

  void draw_features() {
    const cv::Scalar ink = colour(0x26201E);
    const double level = looks.eye_level;
    for (const double side : {-1, 1}) {
      const double x = turn + side * looks.eye_spacing;
      oval({x, level}, {5.2, 3.4 - 0.6 * smile}, colour(0xFAF8F4));
      oval({x + turn / 4, level}, {2.6, 2.7}, colour(looks.hair_colour, 0.6));
      oval({x + turn / 4, level}, {1.3, 1.3}, ink);
      oval({x, level}, {5.4, 3.4 - 0.6 * smile}, ink, 0.8, 180, 360);
      oval({x, level - 5 - smile}, {7, 3}, colour(looks.hair_colour, 0.7), 1.6, 210, 330, side * 6);
      if (looks.glasses) oval({x, level + 0.5}, {9, 7}, ink, 1.1);
    }
    if (looks.glasses) oval({turn, level}, {looks.eye_spacing - 9, 2}, ink, 1.1, 180, 360);
    oval({1.3 * turn, (level + 78) / 2}, {4.2, 3}, colour(looks.skin, 0.7), 1.1, 10, 170);
    oval({turn, 76}, {looks.mouth_width, 2 + 4 * smile}, colour(0xA23F3C), 0, 0, 180);
    if (smile > 0.5) oval({turn, 76.5}, {looks.mouth_width - 2, 2.2 * smile}, colour(0xFAF8F4), 0, 0, 180);
  }
};

}  // namespace

cv::Mat draw_face(int person, cv::RNG& random) {
  Portrait portrait{everyone.at(person), random.uniform(-2.5, 2.5), random.uniform(0.0, 1.0)};
  portrait.draw_body();
  portrait.draw_head();
  portrait.draw_features();

  const cv::Point2d shift{random.uniform(-1.5, 1.5), random.uniform(-1.5, 1.5)};
  const double tilt = random.uniform(-5.0, 5.0);
  const double scale = random.uniform(0.98, 1.05);
  const double gain = random.uniform(0.9, 1.04);
  return photographed(posed(portrait.canvas, tilt, scale, shift * zoom), {face_width, face_height}, gain, random);
}

}  // namespace samples
