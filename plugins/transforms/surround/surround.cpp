#include <engram/sdk/opencv.hpp>
#include <engram/transform.hpp>

#include <opencv2/imgproc.hpp>

// A stain or an uneven finish is only a little novel at any one position, but it is so over a wide area. Smoothing
// alone would bring that out at the cost of small defects, so the wide average is added to the map instead.
struct Surround {
  static constexpr engram::About about{.name = "surround",
                                       .summary = "Adds to each position of a map the novelty around it"};
  double reach = 0.12;
  double weight = 0.5;

  void describe(engram::Schema& schema) {
    schema.option("reach", reach, "Of the Gaussian average, as a share of the map's side").between(0.001, 1);
    schema.option("weight", weight, "Of that average, against 1 for the position itself").at_least(0);
    schema.input("map", "Novelty at each position of the key's grid");
    schema.optional_input("missing", "Positions to leave out");
    schema.pattern("map", "The map plus its surround");
  }

  void apply(engram::Sample sample, engram::Call /*call*/) const {
    const cv::Mat map = engram::mat_of(sample.get("map"));
    if (map.type() != CV_32FC1) throw engram::Error("`map` must hold one float for each position");
    cv::Mat known = cv::Mat::ones(map.size(), CV_32F);
    if (const engram::Array missing = sample.find("missing")) known.setTo(0, engram::mat_of(missing));
    const cv::Mat average = blurred(map.mul(known)) / cv::max(blurred(known), 1e-6);
    engram::put_mat(sample, "map", map + weight * average);
  }

 private:
  cv::Mat blurred(const cv::Mat& values) const {
    cv::Mat result;
    cv::GaussianBlur(values, result, {}, reach * values.cols, reach * values.rows, cv::BORDER_REFLECT);
    return result;
  }
};

ENGRAM_TRANSFORM(Surround)
