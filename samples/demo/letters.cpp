// Dark letters on light paper.
#include "samples.hpp"

namespace samples {

cv::Mat draw_letter(char letter, cv::RNG& random) {
  constexpr int side = 128;
  constexpr double font_scale = 3.4;
  constexpr std::array fonts{cv::FONT_HERSHEY_SIMPLEX, cv::FONT_HERSHEY_DUPLEX, cv::FONT_HERSHEY_COMPLEX,
                             cv::FONT_HERSHEY_TRIPLEX};
  const int typeface = fonts.at(random.uniform(0, static_cast<int>(fonts.size())));
  const int font = random.uniform(0, 3) == 0 ? typeface | cv::FONT_ITALIC : typeface;
  const int weight = random.uniform(6, 12);

  const std::string text(1, letter);
  const cv::Size size = cv::getTextSize(text, font, font_scale, weight, nullptr);
  cv::Mat paper(side, side, CV_8UC1, cv::Scalar(240));
  cv::putText(paper, text, {(side - size.width) / 2, (side + size.height) / 2}, font, font_scale, cv::Scalar(25),
              weight);

  const cv::Point2d shift{random.uniform(-8.0, 8.0), random.uniform(-8.0, 8.0)};
  const double tilt = random.uniform(-10.0, 10.0);
  const double scale = random.uniform(0.85, 1.1);
  return photographed(posed(paper, tilt, scale, shift), {32, 32}, 1, random);
}

}  // namespace samples
