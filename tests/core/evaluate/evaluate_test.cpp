#include "evaluate/damage.hpp"
#include "evaluate/folds.hpp"
#include "evaluate/ranking.hpp"
#include "evaluate/similarity.hpp"
#include "support/support.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace engram::test {
namespace {

using Bytes = std::vector<std::uint8_t>;

template <class T, class Function>
std::vector<T> tabulated(int count, const Function& function) {
  std::vector<T> values(count);
  for (int i = 0; i < count; ++i) values[i] = static_cast<T>(function(i));
  return values;
}

template <class T>
Array array_of(const std::vector<T>& values, const Shape& shape) {
  return {values.data(), type_of<T>(), shape};
}

// The values are scikit-learn's: roc_auc_score, average_precision_score, the best F1 of precision_recall_curve, and
// roc_curve with each defective pixel weighted by 1 / area, on the 14 regions that skimage.measure.label finds.
TEST(Ranking, PixelFiguresAreScikitLearns) {
  const auto truth =
      tabulated<std::uint8_t>(1600, [](int i) { return (i % 40 / 3 + i / 200 * 3) % 7 == 0 || i % 40 == i / 40; });
  const auto defective = tabulated<float>(1600, [&](int i) { return (i * i % 101 - 50 + truth[i] * (i % 60)) / 8.0; });
  const auto good = tabulated<float>(1600, [](int i) { return (i % 83 - 50) / 8.0; });
  host::PixelRanking pixels;
  pixels.add(array_of(good, {40, 40, 1}), {});
  EXPECT_TRUE(std::isnan(pixels.ranking().auroc));
  pixels.add(array_of(defective, {40, 40, 1}), array_of(truth, {40, 40, 1}));

  const host::Ranking ranking = pixels.ranking();
  EXPECT_NEAR(ranking.auroc, 0.7640718882931224, 1e-12);
  EXPECT_NEAR(ranking.average_precision, 0.47646486186449133, 1e-12);
  EXPECT_NEAR(ranking.best_dice, 0.4869565217391304, 1e-12);
  EXPECT_NEAR(ranking.aupro, 0.5222883003647022, 1e-12);
}

TEST(Ranking, AurocIsTheChanceThatADefectScoresHigherAtAnyScale) {
  std::mt19937 random(1);
  for (const double scale : {1e-20, 1.0, 1e20}) {
    const auto truth = tabulated<std::uint8_t>(400, [](int i) { return i >= 300; });
    const auto scores = tabulated<float>(400, [&](int i) { return scale * (random() % 999 + 200.0 * truth[i] - 500); });
    const std::vector<double> good(scores.begin(), scores.begin() + 300);
    const std::vector<double> defective(scores.begin() + 300, scores.end());
    double wins = 0;
    for (const double high : defective) {
      for (const double low : good) wins += high == low ? 0.5 : static_cast<double>(high > low);
    }
    host::PixelRanking pixels;
    pixels.add(array_of(scores, {20, 20, 1}), array_of(truth, {20, 20, 1}));
    EXPECT_NEAR(host::rank_scores(good, defective).auroc, wins / 30000, 1e-12);
    EXPECT_NEAR(pixels.ranking().auroc, wins / 30000, 1e-12);
  }
  EXPECT_TRUE(std::isnan(host::rank_scores({}, {1}).auroc));
}

// The values are scikit-image's peak_signal_noise_ratio and structural_similarity.
TEST(Similarity, IsScikitImages) {
  const auto truth = tabulated<std::uint8_t>(1440, [](int i) { return i * i / 7 % 256; });
  const auto result =
      tabulated<std::uint8_t>(1440, [&](int i) { return std::clamp(truth[i] + i * i % 41 - 20, 0, 255); });
  const auto gap = tabulated<std::uint8_t>(480, [](int i) { return i >= 240; });
  const auto compare = [&](const Shape& shape, const Array& mask = {}) {
    return host::compare(array_of(truth, shape), {}, array_of(result, shape), mask);
  };
  const host::Similarity colour = compare({24, 20, 3}, array_of(gap, {24, 20, 1}));
  EXPECT_NEAR(colour.psnr, 26.061533, 1e-5);
  EXPECT_NEAR(colour.gap_psnr, 26.102251, 1e-5);
  EXPECT_NEAR(colour.ssim, 0.98501356, 1e-7);
  EXPECT_NEAR(compare({6, 20, 1}).ssim, 0.98188086, 1e-7);  // win_size=5
  EXPECT_TRUE(std::isnan(compare({2, 20, 1}).ssim));
  EXPECT_TRUE(std::isnan(compare({6, 20, 1}).gap_psnr));
}

TEST(Similarity, FloatImagesAreMeasuredOnTheirRange) {
  const std::vector<double> range{-1000, 1000};
  const std::vector<float> truth(16, -300);
  const std::vector<float> result(16, -280);
  const auto psnr = [&](const std::vector<float>& got) {
    return host::compare(array_of(truth, {4, 4, 1}), array_of(range, {2}), array_of(got, {4, 4, 1}), {}).psnr;
  };
  EXPECT_NEAR(psnr(result), 40, 1e-3);
  EXPECT_EQ(psnr(truth), host::exact_psnr);
}

host::Store damaged(const Bytes& pixels, const std::string& spec, bool blind = false) {
  host::Store sample;
  sample.set_copy("image", array_of(pixels, {100, 100, 1}));
  host::Damage(spec, blind).apply(sample);
  return sample;
}

TEST(Damage, LosesTheShareAskedForAndNothingElse) {
  const Bytes clean(10000, 128);
  for (const char* spec : {"block:0.36", "bottom:0.36", "pixels:0.36"}) {
    const host::Store sample = damaged(clean, spec);
    const auto mask = sample.find("mask").values<std::uint8_t>();
    const auto key = sample.find("key").values<std::uint8_t>();
    int changed = 0;
    for (std::size_t i = 0; i < clean.size(); ++i) {
      ASSERT_TRUE(mask[i] != 0 || key[i] == clean[i]) << spec;
      changed += key[i] != clean[i] ? 1 : 0;
    }
    EXPECT_NEAR(changed, 3600, 150) << spec;

    const host::Store blind = damaged(clean, spec, true);
    EXPECT_FALSE(blind.find("mask"));
    EXPECT_TRUE(std::ranges::equal(blind.find("gap").values<std::uint8_t>(), mask));
  }
}

TEST(Damage, NoiseBlurAndShrinkFollowTheirDefinitions) {
  const Bytes grey(10000, 128);
  EXPECT_NEAR(host::compare(array_of(grey, {100, 100, 1}), {}, damaged(grey, "noise:0.1").find("key"), {}).psnr, 20,
              0.2);

  const auto edge = tabulated<std::uint8_t>(10000, [](int i) { return i % 100 >= 50 ? 200 : 0; });
  const host::Store blurred = damaged(edge, "blur:3");
  for (int x = 0; x < 100; ++x) {
    EXPECT_NEAR(blurred.find("key").number(x), 100 * std::erfc((49.5 - x) / (3 * std::sqrt(2))), 1);
  }
  const host::Store shrunk = damaged(edge, "shrink:8");
  EXPECT_EQ(shrunk.find("key").number(48), 150);
  EXPECT_EQ(shrunk.find("key").number(9999), 200);
}

TEST(Damage, ExplainsABadSpecification) {
  EXPECT_TRUE(contains(error_of([] { host::Damage("blok", false); }), "'block'"));
  for (const char* spec : {"block:", "block:40", "block:0.4x", "blur:nan", "noise:-1"}) {
    EXPECT_TRUE(contains(error_of([&] { host::Damage(spec, false); }), "needs an amount")) << spec;
  }
}

TEST(Folds, SpreadEachLabelAndKeepCopiesTogether) {
  std::vector<host::Source> sources;
  sources.reserve(31);
  for (Index i = 0; i < 31; ++i)
    sources.push_back({"", "", {}, i % 30 % 5 == 0 ? "rare" : "common", i, i % 30 * 7 % 31});
  const host::Folds folds(sources, 3);
  std::map<std::pair<std::string, int>, int> sizes;
  for (Index i = 0; i < 30; ++i) ++sizes[{sources[i].label, folds.of(i, 0)}];
  for (int fold = 0; fold < 3; ++fold) {
    EXPECT_EQ((sizes[{"rare", fold}]), 2);
    EXPECT_EQ((sizes[{"common", fold}]), 8);
  }
  EXPECT_EQ(folds.of(30, 0), folds.of(0, 0));
  EXPECT_TRUE(contains(error_of([&] { host::Folds(sources, 31); }), "there are 30"));
}

Image noise(unsigned seed, const std::string& label) { return random_image(16, 16, seed, label); }

TEST(Evaluate, CountsMistakesAndStrangers) {
  Model model = Model::train(Pipeline::find("olam"), {.images = {noise(1, "a"), noise(2, "b"), noise(3, "c")}});
  model.set("threshold", 0.999);
  const Inputs test{.images = {noise(1, "a"), noise(2, "a"), noise(2, "b"), noise(3, "c"), noise(4, "x"), noise(3, "y"),
                               noise(5, "z")}};
  const Record figures = evaluate(model, test);
  EXPECT_EQ(figures.number("accuracy"), 0.75);
  EXPECT_EQ(figures.number("named_wrongly"), 0.25);
  EXPECT_EQ(figures.number("strangers"), 3);
  EXPECT_EQ(figures.number("strangers_refused"), 2.0 / 3);
  EXPECT_TRUE(contains(figures.json(), R"({"label":"a","images":2,"precision":1.0,"recall":0.5})"));
  EXPECT_TRUE(contains(figures.json(), R"({"label":"b","images":1,"precision":0.5,"recall":1.0})"));
  EXPECT_TRUE(contains(figures.json(), R"("confusions":[{"label":"a","taken_for":"b","images":1}])"));

  model.set("threshold", 1.0);
  const Record strict = evaluate(model, test);
  EXPECT_EQ(strict.number("accuracy"), 0.75);
  EXPECT_EQ(strict.number("refused"), 1);
}

TEST(Evaluate, FoldsNeverTestAStoredImage) {
  Inputs inputs;
  for (unsigned i = 0; i < 80; ++i) inputs.images.push_back(noise(i / 2, std::to_string(i / 2 % 4)));
  EXPECT_EQ(evaluate(Model::train(Pipeline::find("olam"), inputs), inputs).number("accuracy"), 1);
  const Record figures = cross_validate(Pipeline::find("olam"), inputs, 4);
  EXPECT_EQ(figures.number("images"), 80);
  EXPECT_LT(figures.number("accuracy"), 0.5);
  EXPECT_TRUE(contains(error_of([&] { cross_validate(Pipeline::find("novelty"), inputs, 4); }), "good images"));
}

TEST(Evaluate, MaskedPixelsAreHiddenFromTheModel) {
  Inputs inputs{.images = {noise(1, ""), noise(2, "")}};
  const Model model = Model::train(Pipeline::find("projection"), inputs);
  const auto lower_half = tabulated<std::uint8_t>(256, [](int i) { return i >= 128; });
  for (Image& image : inputs.images) image.mask = array_of(lower_half, {16, 16, 1});
  EXPECT_EQ(evaluate(model, inputs).number("gap_psnr"), host::exact_psnr);
  EXPECT_LT(evaluate(model, inputs, {.blind = true}).number("gap_psnr").value(), 12);
}

TEST(Evaluate, AListPairsAnInputWithItsTruth) {
  const Model model = Model::train(Pipeline::find("projection"), {.images = {noise(1, "")}});
  const Image other = noise(2, "");
  Inputs inputs{.images = {noise(1, "")}};
  inputs.images[0].response = other.pixels;
  EXPECT_EQ(evaluate(model, inputs).number("psnr"), host::compare(other.pixels, {}, inputs.images[0].pixels, {}).psnr);
}

TEST(EvaluateCommand, ReadsTheMvtecLayout) {
  const Scratch scratch;
  const auto spot = [](int i) { return i % 16 < 3 && i / 16 < 3; };
  const auto part = [&](int grey, int on_spot) {
    return image_of(
        array_of(tabulated<std::uint8_t>(256, [&](int i) { return spot(i) ? on_spot : grey; }), {16, 16, 1}));
  };
  scratch.write("set/train/good/0.pgm", part(100, 100));
  scratch.write("set/test/good/0.pgm", part(90, 90));
  for (const char* name : {"marked", "unmarked", "misfit"}) {
    scratch.write(std::string("set/test/spot/") + name + ".pgm", part(100, 250));
  }
  scratch.write("set/ground_truth/spot/marked_mask.png", part(0, 255));
  scratch.write("set/ground_truth/spot/misfit_mask.png", random_image(8, 8, 1));
  ASSERT_EQ(engram_cli({"train", "novelty", scratch / "set", "-o", scratch / "m.engram"}).status, 0);

  const Outcome outcome =
      engram_cli({"evaluate", scratch / "m.engram", scratch / "set", "--threshold", "0.01", "--format", "jsonl"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(contains(outcome.err, "misfit_mask.png is 8x8"));
  EXPECT_TRUE(contains(outcome.err, "1 of 2 defective images have no mask"));
  const Record figures = outcome.records().at(0);
  EXPECT_EQ(figures.number("images"), 3);
  EXPECT_EQ(figures.number("failed"), 1);
  EXPECT_EQ(figures.number("false_alarms"), 0);
  for (const char* perfect : {"image_auroc", "pixel_auroc", "pixel_ap", "aupro", "best_dice", "caught"}) {
    EXPECT_NEAR(figures.number(perfect).value(), 1, 1e-12) << perfect;
  }

  fs::remove_all(scratch / "set/ground_truth");
  const Record unmasked = evaluate(Model::load(scratch / "m.engram"), {{scratch / "set"}});
  EXPECT_EQ(unmasked.number("images"), 4);
  EXPECT_EQ(unmasked.number("image_auroc"), 1);
  EXPECT_FALSE(unmasked.number("pixel_auroc"));
}

TEST(EvaluateCommand, SaysWhenItIsGivenTrainingImages) {
  const Scratch scratch;
  Model::train(Pipeline::find("olam"), {.images = {noise(1, "a"), noise(2, "b")}}).save(scratch / "m.engram");
  const std::string fresh = scratch.write("a/new.pgm", noise(3, ""));
  const std::string stored = scratch.write("a/copy.pgm", noise(1, ""));
  EXPECT_EQ(engram_cli({"evaluate", scratch / "m.engram", fresh}).err, "");
  EXPECT_TRUE(contains(engram_cli({"evaluate", scratch / "m.engram", fresh, stored}).err, "trained on 1 of these 2"));
}

TEST(EvaluateCommand, RefusesWhatItCannotMeasure) {
  const Scratch scratch;
  const std::string model = scratch / "m.engram";
  Model::train(Pipeline::find("olam"), {.images = {noise(1, "a"), noise(2, "b")}}).save(model);
  const std::string broken = scratch.write("a/1.pgm", "P5 16 16 255 short");
  fs::create_directory(scratch / "empty");
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
      {{"evaluate", "olam", broken}, "--folds"},
      {{"evaluate", model, broken, "--folds", "2"}, "Name a pipeline"},
      {{"evaluate", model, scratch / "empty"}, "no images"},
      {{"evaluate", model, broken}, "every input failed"}};
  for (const auto& [arguments, reason] : cases) {
    const Outcome outcome = engram_cli(arguments);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_TRUE(contains(outcome.err, reason));
  }
}

// NumPy's pinv gets 169 of the 200 right.
TEST(EvaluateOnData, OlamOnTheAttFaces) {
  ENGRAM_NEEDS(data("orl"));
  const Model model = Model::train(Pipeline::find("olam"), {{data("orl/train")}});
  EXPECT_EQ(evaluate(model, {{data("orl/test")}}).number("accuracy"), 0.845);
}

}  // namespace
}  // namespace engram::test
