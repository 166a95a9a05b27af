// The oracle is OpenCV's singular value decomposition, or training again.
#include "support/support.hpp"

#include <engram/sdk/opencv.hpp>

#include <random>

namespace engram::test {
namespace {

using Images = std::vector<Image>;

Pipeline olam(const std::string& options) { return Pipeline::parse("[[stage]]\nplugin = 'olam'\n" + options, ""); }
Model trained(const std::string& options, const Images& images) {
  return Model::train(olam(options), {.images = images});
}

std::string name_of(int number) { return std::to_string(1000 + number); }

cv::Mat row_of(const Array& array) {
  cv::Mat row;
  cv::Mat(array.floats(), true).reshape(1, 1).convertTo(row, CV_64F);
  return row;
}

cv::Mat rows_of(const Images& images, Array Image::*part = &Image::pixels) {
  cv::Mat rows;
  for (const Image& image : images) rows.push_back(row_of(image.*part));
  return rows;
}

cv::Mat matrix_of(const Model& model) {
  const Record record = model.matrix();
  return row_of(record.array("matrix")).reshape(1, static_cast<int>(record.array("matrix").rows()));
}

cv::Mat recalled(const Model& model, const Images& keys) {
  cv::Mat rows;
  for (const Record& record : model.run({.images = keys})) rows.push_back(row_of(record.array("recollection")));
  return rows;
}

double difference(const cv::Mat& a, const cv::Mat& b) { return cv::norm(a, b, cv::NORM_INF); }

// (AᵀA + ridge I)⁺ Aᵀ, within the leading `rank` directions.
cv::Mat pseudoinverse(const cv::Mat& a, double ridge = 0, int rank = 0) {
  const cv::SVD svd(a);
  cv::Mat_<double> gains = svd.w.clone();
  for (int i = 0; i < gains.rows; ++i) {
    const bool kept = gains(i) > 1e-6 * svd.w.at<double>(0) && (rank == 0 || i < rank);
    gains(i) = kept ? gains(i) / (gains(i) * gains(i) + ridge) : 0;
  }
  return svd.vt.t() * cv::Mat::diag(gains) * svd.u.t();
}

// Each image has a label of its own, and a response.
Images random_pairs(int count, int side, unsigned seed) {
  Images images;
  for (int i = 0; i < count; ++i) {
    const auto both = std::make_shared<std::array<Image, 2>>(
        std::array{random_image(side, side, seed + 2 * i), random_image(2, 3, seed + 2 * i + 1)});
    images.push_back({.pixels = (*both)[0].pixels, .label = name_of(i), .response = (*both)[1].pixels, .owner = both});
  }
  return images;
}

// A class's prototype, with a share of noise.
Image example(int label, unsigned seed, double noise = 0.5, int side = 8) {
  const Image prototype = random_image(side, side, label);
  const Image grain = random_image(side, side, 100000 + seed);
  cv::Mat blend;
  cv::addWeighted(mat_of(prototype.pixels), 1 - noise, mat_of(grain.pixels), noise, 0, blend);
  return image_of({blend.data, Type::u8, {side, side, 1}}, name_of(label));
}

Images examples(int classes, int each, unsigned seed, double noise = 0.5, int side = 8) {
  Images images;
  for (int i = 0; i < classes * each; ++i) images.push_back(example(i % classes, seed + i, noise, side));
  return images;
}

double accuracy(const Model& model, const Images& images) {
  const auto records = model.run({.images = images});
  double right = 0;
  for (std::size_t i = 0; i < images.size(); ++i)
    right += static_cast<double>(records[i].text("nearest") == images[i].label);
  return right / static_cast<double>(images.size());
}

void expect_same_answers(const Model& updated, const Images& held, const Images& probes) {
  const auto expected = Model::train(updated.pipeline(), {.images = held}).run({.images = probes});
  const auto found = updated.run({.images = probes});
  for (std::size_t i = 0; i < probes.size(); ++i) {
    EXPECT_EQ(found[i].text("nearest"), expected[i].text("nearest"));
    EXPECT_EQ(found[i].text("label"), expected[i].text("label"));
    EXPECT_NEAR(found[i].number("confidence").value_or(-1), expected[i].number("confidence").value_or(2), 1e-6);
  }
}

// The oracle is a memory trained on the top rows alone.
TEST(Olam, APartialKeyIsAnsweredFromItsKnownPixels) {
  const auto top_of = [](Images images) {
    for (Image& image : images) image.pixels = {image.pixels.data(), Type::u8, {3, 4, 1}};
    return images;
  };
  const std::array<std::uint8_t, 16> last_row{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1};
  const Images whole = random_pairs(3, 4, 90000);
  Images partial = whole;
  for (Image& image : partial) image.mask = {last_row.data(), Type::u8, {4, 4, 1}};
  partial.insert(partial.begin() + 1, whole[0]);

  for (const int count : {8, 14, 40, 4100}) {  // as patterns, as patterns that outnumber the pixels, and as sums
    const Images held = random_pairs(count, 4, 1);
    for (const std::string choice :
         {"ridge = 0", "ridge = 0.1\ncenter = true", "ridge = 0\nrank = 5", "ridge = 0.1\nform = 'kernel'"}) {
      if (count > 100 && choice.ends_with("'kernel'")) continue;
      const std::string options = "response = 'image'\n" + choice;
      const Pipeline pipeline =
          Pipeline::parse("[[stage]]\nplugin = 'digitize'\n[[stage]]\nplugin = 'olam'\n" + options, "");
      const Model model = Model::train(pipeline, {.images = held});
      const cv::Mat found = recalled(model, partial);
      const cv::Mat expected = recalled(trained(options, top_of(held)), top_of(whole));
      EXPECT_LT(difference(found.row(0), expected.row(0)), 1e-4) << count << choice;
      EXPECT_LT(difference(found.row(1), recalled(model, {whole[0]})), 1e-6) << count << choice;
      EXPECT_LT(difference(found.rowRange(2, 4), expected.rowRange(1, 3)), 1e-4) << count << choice;
    }
  }
}

TEST(Olam, WithATagForEachKeyItMeetsThePenroseConditions) {
  for (const int count : {1, 9, 16, 40}) {
    Images images = random_pairs(count, 4, count);
    if (count > 1) images[1].pixels = images[0].pixels;
    const std::vector<std::uint8_t> black(16);
    if (count > 2) images[2].pixels = {black.data(), Type::u8, {4, 4, 1}};

    const cv::Mat a = rows_of(images).t();
    const cv::Mat m = matrix_of(trained("ridge = 0", images));
    EXPECT_LT(difference(a * m * a, a), 1e-4) << count;
    EXPECT_LT(difference(m * a * m, m), 1e-3) << count;
    EXPECT_LT(difference((a * m).t(), a * m), 1e-4) << count;
    EXPECT_LT(difference((m * a).t(), m * a), 1e-4) << count;
  }
}

TEST(Olam, IndependentKeysRecallTheirResponsesExactly) {
  const Images pairs = random_pairs(20, 5, 1);
  const Model model = trained("response = 'image'\nridge = 0", pairs);
  EXPECT_LT(difference(recalled(model, pairs), rows_of(pairs, &Image::response)), 1e-6);
  EXPECT_EQ(model.run({.images = {pairs[0]}}).at(0).array("recollection").shape(), Shape({2, 3, 1}));
}

TEST(Olam, EqualsHebbsRuleForOrthonormalKeys) {
  const std::array<std::array<float, 4>, 3> keys{{{0.6F, 0.8F, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}};
  Images pairs = random_pairs(3, 2, 1);
  for (int i = 0; i < 3; ++i) pairs[i].pixels = {keys.at(i).data(), Type::f32, {2, 2, 1}};
  const cv::Mat hebb = rows_of(pairs, &Image::response).t() * rows_of(pairs);
  EXPECT_LT(difference(matrix_of(trained("response = 'image'\nridge = 0", pairs)), hebb), 1e-6);
}

// 10 pairs take the dual form, 60 the primal, and 4100 stream.
TEST(Olam, EveryFormGivesTheSmallestLeastSquaresMap) {
  const Images probes = random_pairs(5, 4, 90000);
  for (const int count : {10, 60, 4100}) {
    Images pairs = random_pairs(count, 4, 1);
    pairs[1].pixels = pairs[0].pixels;
    const cv::Mat keys = rows_of(pairs);
    const cv::Mat responses = rows_of(pairs, &Image::response);
    for (Image& pair : pairs) pair.label.clear();
    for (const auto& [ridge, rank, center] :
         {std::tuple(0.0, 0, false), {0.5, 0, false}, {0.0, 4, false}, {0.0, 0, true}, {0.5, 3, true}}) {
      const auto mean_of = [center = center](const cv::Mat& rows, int copies) {
        cv::Mat mean;
        cv::reduce(rows, mean, 0, cv::REDUCE_AVG);
        return cv::repeat(mean * (center ? 1 : 0), copies, 1);
      };
      const cv::Mat m =
          pseudoinverse(keys - mean_of(keys, count), ridge, rank) * (responses - mean_of(responses, count));
      const cv::Mat expected = (rows_of(probes) - mean_of(keys, 5)) * m + mean_of(responses, 5);
      Pipeline pipeline = olam("response = 'image'");
      pipeline.set("ridge", ridge).set("rank", static_cast<double>(rank)).set("center", center);
      EXPECT_LT(difference(recalled(Model::train(pipeline, {.images = pairs}), probes), expected), 1e-4)
          << count << pipeline.toml();
    }
  }
}

TEST(Olam, TheKernelFormSolvesItsEquation) {
  const Images pairs = random_pairs(300, 4, 1);
  const Images probes = random_pairs(5, 4, 90000);
  const auto kernel = [&](const Images& images) {
    std::array rows{rows_of(images), rows_of(pairs)};
    for (const cv::Mat& matrix : rows) {
      for (int i = 0; i < matrix.rows; ++i) cv::normalize(matrix.row(i) - cv::mean(matrix.row(i)), matrix.row(i));
    }
    cv::Mat result;
    cv::exp(3 * rows[0] * rows[1].t(), result);
    return cv::Mat((result - 1) / std::expm1(3));
  };
  cv::Mat weights;
  cv::solve(kernel(pairs) + 0.1 * cv::Mat::eye(300, 300, CV_64F), rows_of(pairs, &Image::response), weights,
            cv::DECOMP_CHOLESKY);
  const Model model = trained("response = 'image'\nform = 'kernel'\nsharpness = 3\nridge = 0.1", pairs);
  EXPECT_LT(difference(recalled(model, probes), kernel(probes) * weights), 1e-5);
}

TEST(Olam, RandomFeaturesSeparateWhatNoLinearMapCan) {
  Images images = examples(2, 100, 1, 0.3);
  for (int i = 0; i < 200; i += 4) {  // each class is now a prototype or its negative
    for (const int at : {i, i + 1}) {
      const cv::Mat negative = 255 - mat_of(images[at].pixels);
      images[at] = image_of({negative.data, Type::u8, {8, 8, 1}}, images[at].label);
    }
  }
  const Images unseen(images.begin() + 100, images.end());
  images.resize(100);
  EXPECT_LT(accuracy(trained("", images), unseen), 0.8);
  EXPECT_EQ(accuracy(trained("form = 'random'\nfeatures = 200", images), unseen), 1);
}

TEST(Olam, SixBinaryOutputsNameSixtyFourClasses) {
  const Images images = random_pairs(64, 9, 1);
  const Model model = trained("response = 'codes'\nridge = 0", images);
  EXPECT_EQ(matrix_of(model).size(), cv::Size(81, 6));
  EXPECT_EQ(accuracy(model, images), 1);
}

TEST(Olam, LeaveOneOutEqualsTrainingWithoutEachImageAndItsCopies) {
  for (const auto& [options, side] : {std::pair("ridge = 0", 8),
                                      {"ridge = 0\ncenter = true", 8},
                                      {"ridge = 0.3", 4},
                                      {"ridge = 0\ncenter = true", 4},
                                      {"ridge = 0.1\nform = 'kernel'", 6},
                                      {"ridge = 0.1\nform = 'random'\nfeatures = 50", 6}}) {
    Images images = examples(4, 8, 1, 0.75, side);
    images.push_back(images[0]);
    double right = 0;
    for (Index i = 0; i < std::ssize(images); ++i) {
      Images others = images;
      std::erase_if(others, [&](const Image& other) { return other.pixels.data() == images[i].pixels.data(); });
      right += accuracy(trained(options, others), {images[i]});
    }
    EXPECT_LT(right, 33) << options;
    EXPECT_DOUBLE_EQ(trained(options, images).summary().number("leave_one_out_accuracy").value_or(-1), right / 33)
        << options;
  }
}

TEST(Olam, TheAutomaticRidgeBeatsNoneWhereKeysAreNoisy) {
  const Images images = examples(4, 16, 1, 0.7);
  const Images unseen = examples(4, 50, 1000, 0.7);
  EXPECT_GT(accuracy(trained("", images), unseen), accuracy(trained("ridge = 0", images), unseen) + 0.25);
}

TEST(Olam, TrainingNamesTheMislabelledImage) {
  Images images = examples(4, 8, 1, 0.3);
  EXPECT_FALSE(contains(trained("form = 'kernel'", images).summary().json(), "mislabelled"));
  images[5].label = name_of(3);
  images[5].name = "wrong.png";
  EXPECT_TRUE(contains(trained("form = 'kernel'", images).summary().json(),
                       R"([{"path":"wrong.png","label":"1003","looks_like":"1001"}])"));
}

TEST(Olam, BalanceGivesSmallClassesTheirChance) {
  Images images = examples(2, 100, 1, 0.65);
  Images rare;
  for (int i = 0; i < 4; ++i) images.push_back(example(2, 500 + i, 0.65));
  for (int i = 0; i < 100; ++i) rare.push_back(example(2, 1000 + i, 0.65));
  const Model balanced = trained("form = 'kernel'\nbalance = true", images);
  EXPECT_GT(accuracy(balanced, rare), accuracy(trained("form = 'kernel'", images), rare) + 0.15);
  EXPECT_GT(accuracy(balanced, examples(2, 50, 2000, 0.65)), 0.9);
}

TEST(Olam, TwoHundredAddsAndForgetsEqualTrainingAfresh) {
  Images held = examples(20, 7, 1);
  const Images probes = examples(30, 1, 5000);
  Model model = trained("form = 'kernel'\nstrangers = true\nbalance = true\nthreshold = 0.5", held);
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  for (int step = 1; step <= 200; ++step) {
    const auto chosen = held.begin() + static_cast<Index>(random() % held.size());
    if (step % 10 == 0) {
      const std::string label = chosen->label;
      model.forget_labels({label});
      std::erase_if(held, [&](const Image& image) { return image.label == label; });
    } else if (step % 2 == 0) {
      model.forget({.images = {*chosen}});
      held.erase(chosen);
    } else {
      const Images more{example(static_cast<int>(random() % 25), 1000 + step), example(step % 25, 2000 + step)};
      model.add({.images = more});
      held.insert(held.end(), more.begin(), more.end());
    }
    if (step % 50 == 0) expect_same_answers(model, held, probes);
  }
}

TEST(Olam, SumsAddAndForgetExactly) {
  for (const char* options : {"center = true", "form = 'auto'\nfeatures = 60\nbalance = true", "response = 'codes'"}) {
    Images held = examples(3, 1400, 1, 0.8, 5);
    Model model = trained(options, held);
    EXPECT_TRUE(contains(error_of([&] { model.forget_labels({name_of(1)}); }), "only sums"));
    const Images more = examples(5, 100, 10000, 0.8, 5);
    model.add({.images = more});
    held.insert(held.end(), more.begin(), more.end());
    const auto leaving = std::ranges::partition(held, [](const Image& image) { return image.label != name_of(1); });
    model.forget({.images = {leaving.begin(), leaving.end()}});
    held.erase(leaving.begin(), leaving.end());
    expect_same_answers(model, held, examples(5, 4, 20000, 0.8, 5));
  }
}

TEST(Olam, ConfidenceMeansTheSameForTenClassesAsForAHundred) {
  for (const int classes : {10, 100}) {
    const Model model = trained("form = 'kernel'\nstrangers = true\nthreshold = 0.5", examples(classes, 4, 1, 0.5, 12));
    int named = 0;
    int refused = 0;
    for (int i = 0; i < 100; ++i) {
      const auto records =
          model.run({.images = {example(i % classes, 1000 + i, 0.5, 12), example(500 + i, 2000 + i, 0.5, 12)}});
      named += static_cast<int>(records[0].text("label") == name_of(i % classes));
      refused += static_cast<int>(!records[1].text("label") && records[1].text("nearest"));
    }
    EXPECT_GE(named, 95) << classes;
    EXPECT_GE(refused, 90) << classes;
  }
}

TEST(Olam, TopAndThresholdChangeOnATrainedModel) {
  Model model = trained("form = 'kernel'", examples(3, 5, 1));
  model.set("top", 5.0);
  model.set("threshold", 1.0);
  const Record record = model.run({.images = {example(2, 99, 0.6)}}).at(0);
  EXPECT_EQ(record.text("nearest"), "1002");
  EXPECT_EQ(record.text("label"), std::nullopt);
  EXPECT_TRUE(contains(record.json(), R"("top":[{"label":"1002")"));
  const std::vector<float> listed = record.array("top.confidence").floats();
  ASSERT_EQ(listed.size(), 3U);
  EXPECT_TRUE(std::ranges::is_sorted(listed, std::greater()));
  EXPECT_NEAR(listed[0] + listed[1] + listed[2], 1, 1e-6);
}

TEST(Olam, ABlankImageGetsNoAnswerAndDoesNoHarm) {
  const std::vector<std::uint8_t> zeros(64);
  const Image blank = image_of({zeros.data(), Type::u8, {8, 8, 1}}, name_of(0));
  Images images = examples(3, 5, 1, 0.3);
  images.push_back(blank);
  for (const char* options : {"ridge = 0", "form = 'kernel'\nstrangers = true", "form = 'random'\nfeatures = 99"}) {
    const Model model = trained(options, images);
    EXPECT_EQ(accuracy(model, examples(3, 5, 100, 0.3)), 1) << options;
    for (const Model& memory : {model, trained(options, {blank})}) {
      const Record record = memory.run({.images = {blank}}).at(0);
      EXPECT_EQ(record.text("nearest"), std::nullopt) << options;
      EXPECT_EQ(record.number("confidence"), 0) << options;
    }
  }
}

TEST(Olam, ImpossibleSettingsAreRefused) {
  const Images images = examples(2, 2, 1);
  EXPECT_TRUE(contains(error_of([&] { trained("response = 'image'", images); }), "response"));
  EXPECT_TRUE(contains(error_of([&] { trained("strangers = true\nrank = 2", images); }), "rank = 0"));
  EXPECT_TRUE(contains(error_of([&] { trained("balance = true\nresponse = 'codes'", images); }), "tags"));
}

}  // namespace
}  // namespace engram::test
