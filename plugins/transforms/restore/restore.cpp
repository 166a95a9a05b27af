#include <engram/sdk/opencv.hpp>
#include <engram/transform.hpp>

#include <opencv2/imgproc.hpp>

namespace {

using namespace engram;

// Draws a picture on the key's grid over the part of the canvas that it stands for.
void draw(const cv::Mat& picture, const Affine& to_source, cv::Mat& canvas, int enlarging) {
  const Affine stretch = Affine::stretch(picture.cols, picture.rows, canvas.cols, canvas.rows);
  const cv::Matx23d matrix(to_source.m.data());
  if (cv::norm(matrix - cv::Matx23d(stretch.m.data())) < 1e-6) {
    cv::resize(picture, canvas, canvas.size(), 0, 0, canvas.total() < picture.total() ? cv::INTER_AREA : enlarging);
  } else {
    cv::warpAffine(picture, canvas, matrix, canvas.size(), enlarging, cv::BORDER_TRANSPARENT);
  }
}

// Puts what the memory recalled back on the input's own pixels.
struct Restore {
  static constexpr About about{.name = "restore",
                               .summary = "Brings a recalled pattern to the input's size, depth and colours"};

  bool bipolar = false;
  std::string size = "input";

  void describe(Schema& schema) {
    schema.option("bipolar", bipolar, "The recollection runs from -1 (black) to 1 (white)");
    schema.option("size", size, "The input's size and colours, or the memory's, as for responses and small keys")
        .one_of("input|memory")
        .adjustable();
    schema.input("recollection", "The recalled pattern");
    schema.optional_input("intact", "If true, the input's pixels are kept outside the damage");
    schema.optional_input("damage", "The damage on the key's grid");
    schema.pattern("reconstruction", "The result, as an image");
    schema.pattern("damage", "The mask that was given or found, at the result's size");
  }

  void apply(Sample sample, Call /*call*/) const {
    const Array image = sample.find("image");
    if (!image) return;  // a held-out training pattern
    const cv::Mat source = mat_of(image);
    cv::Mat picture = in_units_of_image(sample);
    if (size == "memory") {
      put_mat(sample, "reconstruction", picture);
      if (!sample.has("damage")) put_mat(sample, "damage", Type::u8, picture.rows, picture.cols, 1);
      return;
    }
    if (picture.channels() != source.channels()) {
      cv::cvtColor(picture, picture, source.channels() == 1 ? cv::COLOR_RGB2GRAY : cv::COLOR_GRAY2RGB);
    }
    cv::Mat result = put_mat(sample, "reconstruction", image.type(), source.rows, source.cols, source.channels());
    source.copyTo(result);
    draw(picture, sample.to_source(), result, cv::INTER_CUBIC);

    cv::Mat damage = cv::Mat::zeros(source.size(), CV_8U);
    if (sample.has("mask"))
      damage = mat_of(sample.get("mask"));
    else if (sample.has("damage"))
      draw(mat_of(sample.get("damage")), sample.to_source(), damage, cv::INTER_LINEAR);
    cv::Mat whole;
    cv::threshold(damage, whole, 0, 255, cv::THRESH_BINARY_INV);
    put_mat(sample, "damage", ~whole);
    const Array intact = sample.find("intact");
    if (intact && (intact.number() != 0 || sample.has("mask"))) source.copyTo(result, whole);
  }

  cv::Mat in_units_of_image(const Sample& sample) const {
    const Array recollection = sample.get("recollection");
    if (recollection.channels() != 1 && recollection.channels() != 3) {
      throw Error("the memory recalls features, not a picture. Give it keys straight from digitize.");
    }
    const Array range = sample.find("range");
    const double black = range ? range.number(0) : 0;
    const double span = (range ? range.number(1) : white_of(sample.image().type())) - black;
    const double gain = (bipolar ? span / 2 : span) / white_of(recollection.type());
    cv::Mat picture;
    mat_of(recollection).convertTo(picture, mat_of(sample.image()).depth(), gain, bipolar ? black + span / 2 : black);
    return picture;
  }
};

}  // namespace

ENGRAM_TRANSFORM(Restore)
