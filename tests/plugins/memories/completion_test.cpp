#include "support/support.hpp"

#include <engram/sdk/opencv.hpp>

#include <opencv2/imgproc.hpp>

namespace engram::test {
namespace {

using Mats = std::vector<cv::Mat>;
using Damage = std::function<cv::Mat(const cv::Mat&)>;

const cv::Rect block(10, 14, 30, 34);  // 38% of a drawn picture

Array array_of(const cv::Mat& mat) { return {mat.data, type_of(mat), {mat.rows, mat.cols, mat.channels()}}; }

// A bright oval with two dark spots, under smooth random shading and grain.
cv::Mat picture(int seed, int channels = 1) {
  cv::RNG random(1000 + 7919ULL * seed * seed);
  cv::Mat shading(7, 6, CV_32FC(channels));
  random.fill(shading, cv::RNG::NORMAL, cv::Scalar::all(0), cv::Scalar::all(14));
  cv::Mat drawn(56, 48, shading.type(), cv::Scalar::all(70));
  const cv::Point middle(random.uniform(22, 27), random.uniform(26, 31));
  cv::ellipse(drawn, middle, {random.uniform(15, 20), random.uniform(20, 25)}, 0, 0, 360, cv::Scalar::all(170),
              cv::FILLED);
  for (const int side : {-7, 7}) cv::circle(drawn, middle + cv::Point(side, -5), 3, cv::Scalar::all(60), cv::FILLED);
  cv::GaussianBlur(drawn, drawn, {}, 1);
  cv::resize(shading, shading, drawn.size(), 0, 0, cv::INTER_CUBIC);
  cv::Mat grain(drawn.size(), drawn.type());
  random.fill(grain, cv::RNG::NORMAL, cv::Scalar::all(0), cv::Scalar::all(2.5));
  cv::Mat(drawn + shading + grain).convertTo(drawn, CV_8U);
  return drawn;
}

Mats pictures(int first, int count, int channels = 1) {
  Mats drawn;
  for (int seed = first; seed < first + count; ++seed) drawn.push_back(picture(seed, channels));
  return drawn;
}

Inputs inputs_of(const Mats& mats, const cv::Mat& mask = {}) {
  Inputs inputs;
  for (const cv::Mat& mat : mats) {
    inputs.images.push_back(image_of(array_of(mat)));
    inputs.images.back().name = "image " + std::to_string(inputs.images.size() - 1);
    if (!mask.empty()) inputs.images.back().mask = array_of(mask);
  }
  return inputs;
}

Model trained(const Mats& mats) { return Model::train(Pipeline::find("reconstruct"), inputs_of(mats)); }

Record answer(const Model& model, const cv::Mat& key, const cv::Mat& mask = {}) {
  return model.run(inputs_of({key}, mask)).front();
}

cv::Mat result_of(const Record& record, const char* name = "reconstruction") {
  if (const auto error = record.text("error")) throw Error(*error);
  return mat_of(record.array(name)).clone();
}

double apart(const cv::Mat& a, const cv::Mat& b) { return cv::norm(a, b, cv::NORM_INF); }

double psnr_within(const cv::Mat& a, const cv::Mat& b, const cv::Mat& mask) {
  return 10 * std::log10(255.0 * 255 * cv::countNonZero(mask) * a.channels() / cv::norm(a, b, cv::NORM_L2SQR, mask));
}

cv::Mat mask_of(cv::Size size, cv::Rect gap) {
  cv::Mat mask = cv::Mat::zeros(size, CV_8U);
  mask(gap) = 255;
  return mask;
}

cv::Mat noise_like(const cv::Mat& image, int seed) {
  cv::Mat noise(image.size(), image.type());
  cv::RNG(seed).fill(noise, cv::RNG::UNIFORM, 0, 256);
  return noise;
}

cv::Mat scattered(cv::Size size, double share) { return noise_like(cv::Mat(size, CV_8U), 77) < 256 * share; }

cv::Mat covered(const cv::Mat& image, const cv::Mat& mask, const cv::Mat& cover = {}) {
  cv::Mat damaged = image.clone();
  if (cover.empty())
    damaged.setTo(0, mask);
  else
    cover.copyTo(damaged, mask);
  return damaged;
}

cv::Mat blacked(const cv::Mat& image) { return covered(image, mask_of(image.size(), block)); }
cv::Mat speckled(const cv::Mat& image) { return covered(image, scattered(image.size(), 0.5), noise_like(image, 3)); }

cv::Mat blurred(const cv::Mat& image) {
  cv::Mat soft;
  cv::GaussianBlur(image, soft, {}, 1.5);
  return soft;
}

cv::Mat noisy(const cv::Mat& image) {
  cv::Mat noise(image.size(), CV_16SC(image.channels()));
  cv::RNG(9).fill(noise, cv::RNG::NORMAL, cv::Scalar::all(0), cv::Scalar::all(20));
  cv::Mat sum;
  cv::add(image, noise, sum, cv::noArray(), CV_8U);
  return sum;
}

cv::Mat scaled(const cv::Mat& image, double factor, int interpolation = cv::INTER_AREA) {
  cv::Mat other;
  cv::resize(image, other, {}, factor, factor, interpolation);
  return other;
}

cv::Mat pixelated(const cv::Mat& image) { return scaled(scaled(image, 0.25), 4, cv::INTER_NEAREST); }

class Completion : public testing::TestWithParam<int> {
 protected:
  Mats stored = pictures(0, 24, GetParam());
  cv::Mat unseen = picture(100, GetParam());
  cv::Mat gap = mask_of(unseen.size(), block);
  Model model = trained(stored);
};

INSTANTIATE_TEST_SUITE_P(GreyAndColour, Completion, testing::Values(1, 3));

TEST_P(Completion, RecallsAStoredImageFromAFifthOfItsPixelsAndNamesIt) {
  const cv::Mat mask = scattered(unseen.size(), 0.8);
  const Record record = answer(model, covered(stored[5], mask), mask);
  EXPECT_EQ(apart(result_of(record), stored[5]), 0);
  EXPECT_EQ(record.flag("recalled"), true);
  EXPECT_TRUE(contains(record.text("match").value_or(""), "image 5"));
}

TEST_P(Completion, RecallsAStoredImageWithNoMask) {
  const std::vector<Damage> damages{
      blacked,
      speckled,
      blurred,
      noisy,
      pixelated,
      [&](const cv::Mat& image) { return covered(image, gap, stored[9]); },
      [&](const cv::Mat& image) { return covered(image, ~gap); },
      [](const cv::Mat& image) { return covered(blacked(image), scattered(image.size(), 0.2)); }};
  for (const Damage& damage : damages) {
    EXPECT_EQ(apart(result_of(answer(model, damage(stored[5]))), stored[5]), 0) << &damage - damages.data();
  }
  EXPECT_EQ(apart(result_of(answer(model, blacked(stored[5])), "damage"), gap), 0);
}

TEST_P(Completion, EstimatesTheGapOfAnUnseenImageWithNoSeam) {
  const Record record = answer(model, blacked(unseen), gap);
  const cv::Mat result = result_of(record);
  EXPECT_EQ(record.flag("recalled"), false);
  EXPECT_EQ(record.text("match"), std::nullopt);
  EXPECT_EQ(cv::norm(result, unseen, cv::NORM_INF, ~gap), 0);
  EXPECT_EQ(apart(result, result_of(answer(model, unseen, gap))), 0) << "hidden pixels must not be read";
  for (const cv::Mat& other : stored) EXPECT_GT(psnr_within(result, unseen, gap), psnr_within(other, unseen, gap));
  const auto step_at_edge = [](const cv::Mat& image) { return cv::norm(image.row(block.y), image.row(block.y - 1)); };
  EXPECT_LT(step_at_edge(result), 1.2 * step_at_edge(unseen));
}

TEST_P(Completion, LeavesASoundUnseenImageAloneAndImprovesADamagedOne) {
  for (const cv::Mat& sound : pictures(100, 10, GetParam()))
    EXPECT_EQ(apart(result_of(answer(model, sound)), sound), 0);
  cv::Mat other_picture;
  cv::flip(stored[3] / 4, other_picture, 0);
  const std::vector<std::pair<Damage, double>> gains{
      {blacked, 10},
      {speckled, 10},
      {noisy, 4},
      {blurred, 1},
      {pixelated, 1},
      {[&](const cv::Mat& image) { return covered(image, gap, other_picture); }, 5},
      {[&](const cv::Mat& image) { return covered(image, gap, noise_like(image, 4)); }, 5}};
  for (const auto& entry : gains) {
    const cv::Mat key = entry.first(unseen);
    const Record record = answer(model, key);
    EXPECT_EQ(record.flag("recalled"), false) << &entry - gains.data();
    EXPECT_GT(cv::PSNR(result_of(record), unseen), cv::PSNR(key, unseen) + entry.second) << &entry - gains.data();
  }
}

TEST_P(Completion, MasksMayDifferWithinABatch) {
  const Mats masks{gap, mask_of(gap.size(), {0, 0, 48, 20}), gap, cv::Mat(gap.size(), CV_8U, cv::Scalar(1)), {}};
  Inputs inputs;
  for (const cv::Mat& mask : masks) inputs.images.push_back(inputs_of({unseen}, mask).images[0]);
  const std::vector<Record> records = model.run(inputs);
  for (const int i : {0, 1, 2, 4})
    EXPECT_LE(apart(result_of(records[i]), result_of(answer(model, unseen, masks[i]))), 1);
  EXPECT_TRUE(contains(records[3].text("error").value_or(""), "every pixel is masked"));
}

TEST_P(Completion, AnswersAtTheInputsSize) {
  const cv::Mat large = scaled(unseen, 2, cv::INTER_CUBIC);
  const cv::Mat mask = scaled(gap, 2, cv::INTER_NEAREST);
  const cv::Mat result = result_of(answer(model, covered(large, mask), mask));
  EXPECT_EQ(cv::norm(result, large, cv::NORM_INF, ~mask), 0);
  EXPECT_GT(psnr_within(result, large, mask), 20);

  const cv::Mat small = scaled(stored[2], 0.5);
  EXPECT_EQ(result_of(answer(model, small)).size(), small.size());
  model.set("restore.size", "memory");
  EXPECT_EQ(apart(result_of(answer(model, small)), stored[2]), 0);
}

// A factor that does not give whole sizes leaves the copy a fraction of a pixel off.
TEST_P(Completion, RecallsACopyOfAnySize) {
  for (const double factor : {0.8, 1.1, 1.3, 1.7}) {
    for (const cv::Mat& original : {stored[2], stored[9], unseen}) {
      const cv::Mat copy = scaled(original, factor, cv::INTER_CUBIC);
      const cv::Mat mask = mask_of(copy.size(), {copy.cols / 4, copy.rows / 4, copy.cols / 2, copy.rows / 2});
      const bool is_stored = original.data != unseen.data;
      for (const cv::Mat& given : {mask, cv::Mat()}) {
        const Record record = answer(model, covered(copy, mask), given);
        EXPECT_EQ(record.flag("recalled"), is_stored) << factor;
        if (is_stored) {
          EXPECT_GT(psnr_within(result_of(record), copy, mask), 38) << factor;
        }
      }
    }
  }
}

TEST_P(Completion, KeepsSixteenBits) {
  Mats deep(stored.size());
  for (std::size_t i = 0; i < deep.size(); ++i) stored[i].convertTo(deep[i], CV_16U, 13, 5);
  const Model deep_model = trained(deep);
  EXPECT_EQ(apart(result_of(answer(deep_model, blacked(deep[5]))), deep[5]), 0);
  unseen.convertTo(unseen, CV_16U, 13, 5);
  EXPECT_GT(psnr_within(result_of(answer(deep_model, unseen, gap)), unseen, gap) + 20 * std::log10(13), 20);
}

// As from a thermal camera, which counts hundredths of a kelvin.
TEST_P(Completion, EstimatesAsWellInANarrowBandOfSixteenBits) {
  const double usual = psnr_within(result_of(answer(model, unseen, gap)), unseen, gap);
  for (cv::Mat& image : stored) image.convertTo(image, CV_16U, 1, 29000);
  unseen.convertTo(unseen, CV_16U, 1, 29000);
  EXPECT_NEAR(psnr_within(result_of(answer(trained(stored), unseen, gap)), unseen, gap), usual, 0.5);
}

TEST_P(Completion, AddAndForgetEqualRetraining) {
  Model edited = trained({stored.begin() + 10, stored.end()});
  edited.add(inputs_of({unseen}));
  EXPECT_EQ(answer(edited, blacked(unseen), gap).flag("recalled"), true);
  edited.add(inputs_of({stored.begin(), stored.begin() + 10}));
  edited.forget(inputs_of({unseen}));
  for (Model* each : {&model, &edited}) each->set("completion.examples", 16.0);  // a sample of the images
  const Record record = answer(edited, blacked(unseen), gap);
  EXPECT_EQ(record.flag("recalled"), false);
  EXPECT_LE(apart(result_of(record), result_of(answer(model, blacked(unseen), gap))), 1);
}

TEST(CompletionEdges, KnownPixelsThatFitTwoStoredImagesRecallNeither) {
  const cv::Mat gap = mask_of(picture(0).size(), block);
  const cv::Mat twin = covered(picture(0), gap, picture(1));
  EXPECT_EQ(answer(trained({picture(0), twin, picture(2)}), twin, gap).flag("recalled"), false);
  EXPECT_EQ(answer(trained({twin, twin, picture(2)}), twin, gap).flag("recalled"), true);
}

TEST(CompletionEdges, AFrameThatAllImagesShareRecallsNothing) {
  const cv::Mat frame = ~mask_of(picture(0).size(), block);
  Mats framed = pictures(1, 60);
  for (cv::Mat& image : framed) image = covered(image, frame, picture(0));
  EXPECT_EQ(answer(trained({framed.begin() + 1, framed.begin() + 9}), framed[0]).flag("recalled"), false);
  const Model model = trained({framed.begin(), framed.begin() + 8});
  for (const Record& record : model.run(inputs_of({framed.begin() + 8, framed.end()})))
    EXPECT_EQ(record.flag("recalled"), false);
}

TEST(CompletionEdges, OneImageConstantImagesAndOneKnownPixelGiveSoundResults) {
  const cv::Mat grey(picture(0).size(), CV_8U, cv::Scalar(90));
  const cv::Mat gap = mask_of(grey.size(), block);
  EXPECT_EQ(apart(result_of(answer(trained({picture(0)}), blacked(picture(0)))), picture(0)), 0);
  EXPECT_GT(psnr_within(result_of(answer(trained({picture(0)}), picture(1), gap)), picture(1), gap), 15);
  EXPECT_LE(apart(result_of(answer(trained({grey, grey + 40}), grey + 20, gap)), grey + 20), 1);
  const Model model = trained(pictures(0, 5));
  EXPECT_EQ(apart(result_of(answer(model, grey)), grey), 0);
  EXPECT_GT(cv::PSNR(result_of(answer(model, picture(9), ~mask_of(grey.size(), {0, 0, 1, 1}))), picture(9)), 15);
  EXPECT_TRUE(contains(error_of([&] { trained({grey.row(0).clone()}); }), "at least 4 pixels"));
}

TEST(CompletionFiles, WritesTheResultTheMaskAndTheComparison) {
  const Scratch scratch;
  const cv::Mat key = blacked(picture(1, 3));
  const std::string path = scratch.write("key.ppm", image_of(array_of(key)));
  trained(pictures(0, 3, 3)).run({.paths = {path}}, {.output_folder = scratch / "out"});
  const auto written = [&](const std::string& name) {
    return mat_of(load(scratch / ("out/" + name + "/key.png")).pixels).clone();
  };
  EXPECT_EQ(apart(written("reconstruction"), picture(1, 3)), 0);
  EXPECT_EQ(apart(written("mask"), mask_of(key.size(), block)), 0);
  cv::Mat panels;
  cv::hconcat(Mats{key, picture(1, 3), picture(1, 3) - key}, panels);
  EXPECT_EQ(apart(written("comparison"), panels), 0);
}

Mats faces(const std::string& split, int first, int last) {
  Mats mats;
  for (int person = first; person <= last; ++person) {
    for (int photo = 0; photo < 5; ++photo) {
      const std::string name = "/s" + std::to_string(person) + "/" + std::to_string(photo + (split == "train" ? 1 : 6));
      mats.push_back(mat_of(load(data("orl/").append(split).append(name).append(".pgm")).pixels).clone());
    }
  }
  return mats;
}

TEST(CompletionOnData, StoredFacesComeBackExactlyAndNoOtherIsTakenForOne) {
  ENGRAM_NEEDS(data("orl"));
  const Mats stored = faces("train", 1, 40);
  const Model model = trained(stored);
  const cv::Mat gap = mask_of(stored[0].size(), {20, 25, 59, 70});
  const cv::Mat most = scattered(gap.size(), 0.8);
  const auto exactly_restored = [&](const Damage& damage, const cv::Mat& mask = {}) {
    Mats keys;
    std::ranges::transform(stored, std::back_inserter(keys), damage);
    int count = 0;
    auto truth = stored.begin();
    for (const Record& record : model.run(inputs_of(keys, mask)))
      count += static_cast<int>(apart(result_of(record), *truth++) == 0);
    return count;
  };
  const cv::Mat stranger = faces("test", 7, 7)[0];
  EXPECT_EQ(exactly_restored([&](const cv::Mat& face) { return covered(face, most); }, most), 200);
  EXPECT_EQ(exactly_restored([&](const cv::Mat& face) { return covered(face, gap); }), 200);
  EXPECT_EQ(exactly_restored([&](const cv::Mat& face) { return covered(face, gap, stranger); }), 200);
  EXPECT_EQ(exactly_restored([&](const cv::Mat& face) { return covered(face, gap, stored[0]); }), 200);
  for (const auto damage : {speckled, blurred, noisy, pixelated}) EXPECT_EQ(exactly_restored(damage), 200);

  for (const Record& record : model.run(inputs_of(faces("test", 1, 40)))) {
    EXPECT_EQ(apart(result_of(record), mat_of(record.array("image"))), 0);
  }
  EXPECT_EQ(answer(model, covered(stranger, gap, stored[0])).flag("recalled"), false);
}

// Among thousands of small images, a new one is often very like a stored one.
TEST(CompletionOnData, UnseenDigitsAreNotTakenForStoredOnes) {
  const std::string file = data("mnist/t10k-images-idx3-ubyte.gz");
  ENGRAM_NEEDS(file);
  Mats all;
  for (const Record& record : Model::train(Pipeline::find("olam"), {.paths = {file}}).run({.paths = {file}}))
    all.push_back(result_of(record, "key"));
  const auto digits = [&](Index first, Index count) { return Mats(all.begin() + first, all.begin() + first + count); };
  const Model model = trained(digits(0, 2000));
  const auto recalled = [&](const Mats& keys, const cv::Mat& mask) {
    return std::ranges::count_if(model.run(inputs_of(keys, mask)),
                                 [](const Record& record) { return record.flag("recalled") == true; });
  };
  for (const cv::Mat& mask : {cv::Mat(), mask_of({28, 28}, {0, 14, 28, 14})}) {
    EXPECT_LE(recalled(digits(3000, 200), mask), 2);
    EXPECT_GE(recalled(digits(0, 200), mask), 198);
  }
}

TEST(CompletionOnData, UnseenPeopleAreEstimatedWell) {
  ENGRAM_NEEDS(data("orl"));
  const Model model = trained(faces("train", 1, 30));
  Mats unseen = faces("train", 31, 40);
  std::ranges::copy(faces("test", 31, 40), std::back_inserter(unseen));
  for (const auto& [gap, least] :
       {std::pair{cv::Rect(0, 56, 92, 56), 17.9}, std::pair{cv::Rect(10, 40, 72, 22), 19.4}}) {
    const cv::Mat mask = mask_of(unseen[0].size(), gap);
    double total = 0;
    auto truth = unseen.begin();
    for (const Record& record : model.run(inputs_of(unseen, mask)))
      total += psnr_within(result_of(record), *truth++, mask);
    EXPECT_GT(total / 100, least);
  }
}

}  // namespace
}  // namespace engram::test
