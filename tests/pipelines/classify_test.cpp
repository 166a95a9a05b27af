#include "support/shapes.hpp"
#include "support/support.hpp"

#include <engram/sdk/opencv.hpp>

#include <numbers>

namespace engram::test {
namespace {

Image from_mat(const cv::Mat& mat, const std::string& label = "") {
  return image_of({mat.data, type_of(mat), {mat.rows, mat.cols, mat.channels()}}, label);
}

Model trained(const std::string& pipeline, const Inputs& inputs) {
  return Model::train(Pipeline::find(pipeline), inputs);
}

std::string folder_of(const Record& record) {
  return fs::path(record.text("path").value_or("")).parent_path().filename();
}

double percent(const std::vector<Record>& records, const std::function<bool(const Record&)>& counts) {
  return 100 * static_cast<double>(std::ranges::count_if(records, counts)) / static_cast<double>(records.size());
}
bool is_nearest(const Record& record) { return record.text("nearest") == folder_of(record); }
bool is_named(const Record& record) { return record.text("label") == folder_of(record); }
bool is_refused(const Record& record) { return record.text("nearest") && !record.text("label"); }

Inputs orl(const std::string& part, int first, int last, const std::string& photo = "") {
  const std::string folder = data("orl/" + part + "/s");
  Inputs inputs;
  for (int person = first; person <= last; ++person)
    inputs.paths.push_back((folder + std::to_string(person)).append(photo));
  return inputs;
}

// White on black, 64 pixels square.
cv::Mat letter(char name, int font, int thickness = 3) {
  cv::Mat picture = cv::Mat::zeros(64, 64, CV_8U);
  cv::putText(picture, {name}, {14, 48}, font, 1.5, 255, thickness, cv::LINE_AA);
  return picture;
}

constexpr std::string_view alphabet = "ABCEHIKOSTX";

Model letter_model(const std::string& ink = "either") {
  Inputs inputs;
  for (const char name : alphabet) {
    for (const int font : {cv::FONT_HERSHEY_SIMPLEX, cv::FONT_HERSHEY_COMPLEX, cv::FONT_HERSHEY_TRIPLEX}) {
      inputs.images.push_back(from_mat(letter(name, font), {name}));
    }
  }
  return Model::train(Pipeline::find("characters").set("ink", ink), inputs);
}

TEST(Characters, BoldGlyphsWithNoMarginAreReadOnceTheInkIsGiven) {
  const Model model = letter_model("light");
  for (const char name : std::string("BEHKS")) {
    const cv::Mat bold = letter(name, cv::FONT_HERSHEY_DUPLEX, 5);
    EXPECT_EQ(model.run({.images = {from_mat(bold(cv::boundingRect(bold)).clone())}}).at(0).text("label"),
              std::string{name});
  }
}

cv::Mat cropped_bold(char name, int font, int thickness) {
  const cv::Mat bold = letter(name, font, thickness);
  return bold(cv::boundingRect(bold > 127)).clone();
}

TEST(Characters, BoldGlyphsWithNoMarginAreReadInEitherInk) {
  const Model model = letter_model();
  // OpenCV 5 draws this B so bold that it is a block with two slots.
  for (const char name : std::string(CV_VERSION_MAJOR < 5 ? "ABCKOSTX" : "ACKOSTX")) {
    const cv::Mat bold = cropped_bold(name, cv::FONT_HERSHEY_DUPLEX, 6);
    for (const Record& record : model.run({.images = {from_mat(bold), from_mat(255 - bold)}})) {
      EXPECT_EQ(record.text("label"), std::string{name});
    }
  }
}

TEST(Characters, NeitherSpecklesNorAShadowedEdgeMakeThePaperInk) {
  const Pipeline framing = Pipeline::parse("[[stage]]\nplugin = 'frame-glyph'\n[[stage]]\nplugin = 'olam'\n", "");
  cv::RNG random(2);
  cv::Mat noise(128, 128, CV_8U);
  cv::Mat page;
  cv::copyMakeBorder(letter('A', cv::FONT_HERSHEY_DUPLEX), page, 10, 54, 30, 34, cv::BORDER_CONSTANT);
  random.fill(noise, cv::RNG::NORMAL, 200, 5);
  cv::Mat shadowed = noise - 0.6 * page;
  shadowed.colRange(0, 3) = 0;
  random.fill(noise, cv::RNG::UNIFORM, 0, 100);
  const cv::Mat speckled = ~page ^ (noise < 20);

  for (const cv::Mat& picture : {shadowed, speckled}) {
    const Inputs inputs{.images = {from_mat(picture, "A")}};
    const auto framed = [&](const std::string& ink) {
      return Model::train(Pipeline(framing).set("ink", ink), inputs).run(inputs).at(0).array("key").floats();
    };
    EXPECT_EQ(framed("either"), framed("dark"));
    EXPECT_NE(framed("either"), framed("light"));
  }
}

// A bold E, cropped, is as much two dark slots on light paper.
TEST(Characters, AGlyphWhoseInkIsInDoubtIsLearntBothWays) {
  Inputs training;
  Inputs others;
  for (const char name : std::string("BDEFHMNUZ")) {
    for (const int thickness : {3, 5, 7}) {
      training.images.push_back(from_mat(cropped_bold(name, cv::FONT_HERSHEY_SIMPLEX, thickness), {name}));
      others.images.push_back(from_mat(255 - cropped_bold(name, cv::FONT_HERSHEY_DUPLEX, thickness - 1), {name}));
    }
  }
  const std::vector<Record> records = trained("characters", training).run(others);
  for (std::size_t i = 0; i < records.size(); ++i) EXPECT_EQ(records[i].text("label"), others.images[i].label);
}

TEST(Characters, AnyInkPlaceSizeOrPaper) {
  const Model model = letter_model();
  cv::RNG random(1);
  for (const char name : alphabet) {
    const cv::Mat plain = letter(name, cv::FONT_HERSHEY_DUPLEX);
    std::map<std::string, cv::Mat> kinds{{"dark ink", 255 - plain}, {"faint", 200 - plain / 8}};
    cv::copyMakeBorder(plain, kinds["off centre"], 0, 300, 200, 10, cv::BORDER_CONSTANT);
    kinds["specks"] = kinds["off centre"].clone();
    kinds["specks"](cv::Rect(5, 350, 2, 2)) = 255;
    cv::resize(255 - plain, kinds["large"], {}, 9, 9);
    cv::resize(plain, kinds["small"], {16, 16}, 0, 0, cv::INTER_AREA);
    const cv::Mat thin = letter(name, cv::FONT_HERSHEY_DUPLEX, 1);
    if (name != 'I') kinds["cropped"] = 255 - thin(cv::boundingRect(thin));
    cv::merge(std::vector<cv::Mat>{250 - plain, 240 - plain, 220 - plain / 4}, kinds["blue on cream"]);
    plain.convertTo(kinds["16-bit"], CV_16U, 4);
    cv::Mat paper(kinds["off centre"].size(), CV_8U);
    random.fill(paper, cv::RNG::NORMAL, 190, 8);
    for (int y = 0; y < paper.rows; ++y) paper.row(y) += y / 10.0;
    kinds["grainy, unevenly lit"] = paper - kinds["off centre"] * 0.6;

    for (const auto& [kind, picture] : kinds) {
      EXPECT_EQ(model.run({.images = {from_mat(picture)}}).at(0).text("label"), std::string{name}) << kind;
    }
    const cv::Mat black = cv::Mat::zeros(plain.size(), CV_8U);
    const Image clear = from_mat(plain < 128);
    Image on_transparent = from_mat(black);
    on_transparent.mask = clear.pixels;
    EXPECT_EQ(model.run({.images = {on_transparent}}).at(0).text("label"), std::string{name});
  }
}

TEST(Characters, AMaskAroundThePaperIsNoInk) {
  const Model model = letter_model();
  cv::Mat frame(64, 64, CV_8U, 255);
  frame(cv::Rect(4, 4, 56, 56)) = 0;
  const Image mask = from_mat(frame);
  for (const char name : alphabet) {
    const cv::Mat plain = letter(name, cv::FONT_HERSHEY_DUPLEX);
    for (const cv::Mat& picture : {plain, cv::Mat(255 - plain)}) {
      Image boxed = from_mat(picture.clone().setTo(128, frame));
      boxed.mask = mask.pixels;
      const auto records = model.run({.images = {from_mat(picture), boxed}});
      EXPECT_EQ(records.at(1).text("label"), std::string{name});
      EXPECT_EQ(records.at(1).array("key").floats(), records.at(0).array("key").floats());
    }
  }
}

TEST(Characters, ABlankPageHasNoAnswerAndADotIsNoError) {
  const Model model = letter_model();
  for (const cv::Size size : {cv::Size(1, 1), {1, 40}, {40, 1}, {50, 30}}) {
    cv::Mat page(size, CV_8U, 255);
    const Record blank = model.run({.images = {from_mat(page)}}).at(0);
    EXPECT_EQ(blank.text("error"), std::nullopt);
    EXPECT_EQ(blank.text("nearest"), std::nullopt);
    page.at<std::uint8_t>(0, 0) = 0;
    EXPECT_TRUE(model.run({.images = {from_mat(page)}}).at(0).number("confidence"));
  }
}

TEST(Gradients, ARampFillsTheChannelOfItsDirection) {
  const auto pipeline = Pipeline::parse("[[stage]]\nplugin = 'gradients'\ncells = 2\n[[stage]]\nplugin = 'olam'", "");
  for (int direction = 0; direction < 8; ++direction) {
    const double angle = (direction + 1) * std::numbers::pi / 4;  // Roberts' first axis is the falling diagonal
    cv::Mat_<float> ramp(8, 8);
    ramp.forEach([&](float& value, const int* at) {
      value = static_cast<float>(0.5 + 0.03 * (at[1] * std::cos(angle) + at[0] * std::sin(angle)));
    });
    const Inputs inputs{.images = {from_mat(ramp, "ramp")}};
    const std::vector<float> key = Model::train(pipeline, inputs).run(inputs).at(0).array("key").floats();
    ASSERT_EQ(key.size(), 32U);
    const double step = 0.03 * std::numbers::sqrt2;
    for (int i = 0; i < 32; ++i) EXPECT_NEAR(key[i], i % 8 == direction ? std::sqrt(step / (step + 0.3)) : 0, 0.005);
  }
}

TEST(Faces, ASinglePhotoIsRecognisedAndABlankOneIsNot) {
  const Image photo = random_image(37, 30, 1, "ana");
  const auto records =
      trained("faces", {.images = {photo}}).run({.images = {photo, from_mat(cv::Mat(50, 40, CV_8U, 90))}});
  EXPECT_EQ(records.at(0).text("label"), "ana");
  EXPECT_EQ(records.at(1).text("nearest"), std::nullopt);
}

TEST(Faces, HaveTheSamePatternInTenOrTwelveBitsOfSixteen) {
  const Image photo = random_image(96, 80, 1, "ana");
  const Model model = trained("faces", {.images = {photo}});
  const auto key_of = [&](const Image& image) { return model.run({.images = {image}}).at(0).array("key").floats(); };
  for (const int gain : {4, 16}) {
    cv::Mat deep;
    mat_of(photo.pixels).convertTo(deep, CV_16U, gain);
    EXPECT_LE(cv::norm(key_of(from_mat(deep)), key_of(photo), cv::NORM_INF), 2) << gain;
  }
}

TEST(Faces, DoNotDependOnWhatAMaskHides) {
  const Image photo = random_image(48, 40, 1, "ana");
  const Model model = trained("faces", {.images = {photo}});
  cv::Mat band = cv::Mat::zeros(48, 40, CV_8U);
  band.rowRange(14, 24) = 255;
  const Image mask = from_mat(band);
  Inputs covered;
  for (const int level : {0, 200}) {
    covered.images.push_back(from_mat(mat_of(photo.pixels).clone().setTo(level, band)));
    covered.images.back().mask = mask.pixels;
  }
  const auto records = model.run(covered);
  EXPECT_EQ(records.at(0).text("nearest"), "ana");
  EXPECT_EQ(records.at(0).array("key").floats(), records.at(1).array("key").floats());
}

TEST(Associate, WritesTheResponseAtItsOwnSize) {
  const Scratch scratch;
  std::string list = "key,response\n";
  for (int i = 0; i < 3; ++i) {
    list += scratch.write("key" + std::to_string(i) + ".pgm", random_image(9, 7, i)) + ",";
    list += scratch.write("response" + std::to_string(i) + ".pgm", random_image(5, 3, 10 + i)) + "\n";
  }
  const Model model = trained("associate", {.paths = {scratch.write("pairs.csv", list)}});
  model.run({.paths = {scratch / "key1.pgm"}}, {.output_folder = scratch / "out"});
  EXPECT_EQ(load(scratch / "out/reconstruction/key1.png").pixels.floats(), random_image(5, 3, 11).pixels.floats());
}

TEST(ClassifyOnData, OlamGivesTheLabelsOfThePseudoinverse) {
  ENGRAM_NEEDS(data("orl"));
  const Model model = trained("olam", orl("train", 1, 40));
  const auto pixels_of = [](const std::vector<Record>& records) {
    cv::Mat rows;
    for (const Record& record : records)
      rows.push_back(mat_of(load(record.text("path").value_or("")).pixels).reshape(1, 1));
    return cv::Mat(cv::Mat_<double>(rows));
  };
  const auto known = model.run(orl("train", 1, 40));
  const auto unknown = model.run(orl("test", 1, 40));
  const cv::Mat keys = pixels_of(known);
  const cv::Mat shares = pixels_of(unknown) * keys.t() * cv::Mat(keys * keys.t()).inv(cv::DECOMP_SVD);
  for (int i = 0; i < shares.rows; ++i) {
    std::map<std::string, double> outputs;
    for (int k = 0; k < shares.cols; ++k) outputs[folder_of(known[k])] += shares.at<double>(i, k);
    EXPECT_EQ(unknown[i].text("label"),
              std::ranges::max_element(outputs, {}, [](const auto& pair) { return pair.second; })->first);
  }
  EXPECT_EQ(percent(unknown, is_named), 84.5);
}

TEST(ClassifyOnData, FacesUnderPoseAndLight) {
  for (const auto& [name, least] : {std::pair<std::string, double>("orl", 98), {"yaleb", 96}, {"umist", 98.5}}) {
    ENGRAM_NEEDS(data(name));
    const Model model = trained("faces", {.paths = {data(name + "/train")}});
    EXPECT_GE(percent(model.run({.paths = {data(name + "/test")}}), is_nearest), least) << name;
  }
}

TEST(ClassifyOnData, FacesBehindAMask) {
  ENGRAM_NEEDS(data("orl"));
  const Scratch scratch;
  const Model model = trained("faces", orl("train", 1, 40));
  for (const auto& [hidden, least] : {std::pair(cv::Rect(10, 40, 72, 22), 98), {cv::Rect(0, 70, 92, 42), 88}}) {
    cv::Mat mask = cv::Mat::zeros(112, 92, CV_8U);
    mask(hidden) = 255;
    Inputs inputs = orl("test", 1, 40);
    inputs.mask = scratch.write("mask.pgm", from_mat(mask));
    EXPECT_GE(percent(model.run(inputs), is_nearest), least) << hidden;
  }
}

TEST(ClassifyOnData, StrangersAreRefusedByGalleriesOfAnySize) {
  ENGRAM_NEEDS(data("orl"));
  for (const auto& [people, refused] : {std::pair(30, 90), {10, 90}, {2, 90}, {1, 90}}) {
    const Model model = trained("faces", orl("train", 1, people));
    EXPECT_GE(percent(model.run(orl("test", 1, people)), is_named), 93) << people;
    EXPECT_GE(percent(model.run(orl("test", people + 1, 40)), is_refused), refused) << people;
  }
  const Model one_photo_each = trained("faces", orl("train", 1, 30, "/1.pgm"));
  EXPECT_GE(percent(one_photo_each.run(orl("test", 1, 30)), is_named), 70);
  EXPECT_GE(percent(one_photo_each.run(orl("test", 31, 40)), is_refused), 85);
}

TEST(ClassifyOnData, HandwrittenDigits) {
  const std::string file = data("mnist/t10k-images-idx3-ubyte.gz");
  ENGRAM_NEEDS(file);
  std::vector<Image> digits;
  for (const Record& record : trained("olam", {.paths = {file}}).run({.paths = {file}})) {
    digits.push_back(image_of(record.array("key"), std::string(record.array("given_label").text())));
  }
  ASSERT_EQ(digits.size(), 10000U);
  const Model model = trained("characters", {.images = {digits.begin(), digits.begin() + 8000}});
  EXPECT_GE(evaluate(model, {.images = {digits.begin() + 8000, digits.end()}}).number("accuracy"), 0.995);
}

TEST(ClassifyOnData, FashionMnist) {
  const std::string folder = "/usr/share/datasets/fashion-mnist/";
  ENGRAM_NEEDS(folder);
  const Model model = trained("characters", {.paths = {folder + "train-images-idx3-ubyte.gz"}});
  EXPECT_GE(evaluate(model, {.paths = {folder + "t10k-images-idx3-ubyte.gz"}}).number("accuracy"), 0.92);
}

}  // namespace
}  // namespace engram::test
