// The known results on bipolar memories, and the adaptive linear combiner against its own definition.
#include "support/support.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <random>

namespace engram::test {
namespace {

using Pattern = std::vector<float>;  // -1 or +1, and 0 for missing
using Patterns = std::vector<Pattern>;
using Settings = std::vector<std::pair<std::string, std::string>>;

// Rows of Sylvester's Hadamard matrix, which are orthogonal.
Patterns walsh(unsigned entries, unsigned count, unsigned first = 0) {
  Patterns rows(count, Pattern(entries));
  for (unsigned r = 0; r < count; ++r) {
    for (unsigned c = 0; c < entries; ++c) rows[r][c] = std::popcount((first + r) & c) % 2 == 0 ? 1 : -1;
  }
  return rows;
}

Patterns random_patterns(int count, int entries, unsigned seed) {
  std::mt19937 random(seed);
  Patterns patterns(count, Pattern(entries));
  for (Pattern& pattern : patterns) std::ranges::generate(pattern, [&] { return random() % 2 == 0 ? 1.F : -1.F; });
  return patterns;
}

Pattern flipped(Pattern pattern, std::size_t count, unsigned seed) {
  std::vector<int> places(pattern.size());
  std::iota(places.begin(), places.end(), 0);
  std::shuffle(places.begin(), places.end(), std::mt19937(seed));
  for (std::size_t i = 0; i < count; ++i) pattern[places[i]] *= -1;
  return pattern;
}

Pattern negative(const Pattern& pattern) { return flipped(pattern, pattern.size(), 0); }

Image image_from(const Pattern& pattern, const Pattern& response = {}, const std::string& label = "") {
  const auto bytes = std::make_shared<std::array<std::vector<std::uint8_t>, 3>>();
  auto& [pixels, mask, paired] = *bytes;
  for (const float entry : pattern) {
    pixels.push_back(entry > 0 ? 255 : 0);
    mask.push_back(entry == 0 ? 1 : 0);
  }
  for (const float entry : response) paired.push_back(entry > 0 ? 255 : 0);
  const auto row = [](const auto& values) { return Array(values.data(), Type::u8, {1, std::ssize(values), 1}); };
  return {.pixels = row(pixels),
          .label = label,
          .mask = std::ranges::count(mask, 1) > 0 ? row(mask) : Array(),
          .response = paired.empty() ? Array() : row(paired),
          .owner = bytes};
}

// Pattern i is labelled i modulo `classes`.
Inputs inputs_from(const Patterns& keys, const Patterns& responses = {}, std::size_t classes = 1000) {
  Inputs inputs;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    inputs.images.push_back(
        image_from(keys[i], responses.empty() ? Pattern() : responses[i], std::to_string(i % classes)));
    inputs.images.back().name = "pattern" + std::to_string(i);
  }
  return inputs;
}

Model train(const std::string& name, const Inputs& inputs, const Settings& settings = {}) {
  Pipeline pipeline = Pipeline::find(name);
  for (const auto& [setting, value] : settings) pipeline.set(setting, value);
  return Model::train(pipeline, inputs);
}

Record answer(const Model& model, const Pattern& key) { return model.run(inputs_from({key})).at(0); }

Patterns recall(const Model& model, const Patterns& keys) {
  Patterns recalled;
  for (const Record& record : model.run(inputs_from(keys))) recalled.push_back(record.array("recollection").floats());
  return recalled;
}

std::vector<float> matrix_in(const Model& model) { return model.matrix().array("matrix").floats(); }

double share_wrong(const Patterns& recalled, const Patterns& patterns) {
  double wrong = 0;
  for (std::size_t i = 0; i < patterns.size(); ++i) {
    for (std::size_t k = 0; k < patterns[i].size(); ++k) wrong += recalled[i].at(k) != patterns[i][k];
  }
  return wrong / static_cast<double>(patterns.size() * patterns[0].size());
}

double largest_difference(const std::vector<float>& a, const std::vector<float>& b) {
  double largest = a.size() == b.size() && !a.empty() ? 0 : INFINITY;
  for (std::size_t i = 0; i < std::min(a.size(), b.size()); ++i)
    largest = std::max<double>(std::abs(a[i] - b[i]), largest);
  return largest;
}

TEST(Hebb, FourOrthogonalPatternsOf64SurviveSevenWrongEntries) {
  const Patterns stored = walsh(64, 4, 9);
  Patterns keys;
  Patterns wanted;
  for (unsigned seed = 0; seed < 200; ++seed) {
    wanted.push_back(seed % 8 < 4 ? stored[seed % 4] : negative(stored[seed % 4]));
    keys.push_back(flipped(wanted.back(), 7, seed));
  }
  EXPECT_EQ(recall(train("hebb", inputs_from(stored)), keys), wanted);
}

// Wrong entries do most harm where all four patterns agree, which they do in 16 places. Eight of those make a tie.
TEST(Hebb, TheRecallRadiusIsTightAndATieGoesToPlusOne) {
  const Patterns stored = walsh(64, 4);
  const Model model = train("hebb", inputs_from(stored));
  Pattern key = negative(stored[0]);
  for (std::size_t i = 0; i < 7; ++i) key[4 * i] *= -1;
  EXPECT_EQ(recall(model, {key})[0], negative(stored[0]));
  key[28] *= -1;
  EXPECT_EQ(answer(model, key).array("recollection").number(0), 1);
}

TEST(Hebb, AtALoadOf0185OnePerCentOfBitsGoWrongWithAZeroDiagonal) {
  const Patterns stored = random_patterns(111, 600, 1);
  Model model = train("hebb", inputs_from(stored));
  EXPECT_NEAR(share_wrong(recall(model, stored), stored), 0.003, 0.001);
  model.set("hebb.zero_diagonal", true);
  EXPECT_NEAR(share_wrong(recall(model, stored), stored), 0.01, 0.002);
}

TEST(Hebb, AZeroDiagonalHoldsAllButOneOfNOrthogonalPatterns) {
  const Settings zero_diagonal{{"hebb.zero_diagonal", "true"}};
  EXPECT_EQ(recall(train("hebb", inputs_from(walsh(16, 15)), zero_diagonal), walsh(16, 15)), walsh(16, 15));

  const Model full = train("hebb", inputs_from(walsh(16, 16)), zero_diagonal);
  EXPECT_EQ(matrix_in(full), std::vector<float>(256));
  EXPECT_EQ(answer(full, walsh(16, 1)[0]).flag("answered"), false);
}

TEST(Hebb, FausettsPairsSurviveTwoMissingEntriesButNotTwoWrongOnes) {
  const Patterns keys{{1, -1, -1, -1}, {1, 1, -1, -1}, {-1, -1, -1, 1}, {-1, -1, 1, 1}};
  const Patterns responses{{1, -1}, {1, -1}, {-1, 1}, {-1, 1}};
  const Model model = train("hebb-pairs", inputs_from(keys, responses), {{"hebb.list_net", "true"}});
  EXPECT_EQ(matrix_in(model), (Pattern{4, 2, -2, -4, -4, -2, 2, 4}));
  EXPECT_EQ(recall(model, keys), responses);

  const Record missing = answer(model, {0, 1, 0, -1});
  EXPECT_EQ(missing.array("net").floats(), (Pattern{6, -6}));
  EXPECT_EQ(missing.text("recall"), "#.\n");
  EXPECT_EQ(missing.flag("answered"), true);

  const Record wrong = answer(model, {-1, 1, 1, -1});
  EXPECT_EQ(wrong.array("net").floats(), (Pattern{0, 0}));
  EXPECT_EQ(wrong.text("recall"), "??\n");
  EXPECT_EQ(wrong.flag("answered"), false);
}

TEST(Hebb, BinaryUnitsAreWeakerThanBipolarOnes) {
  const Patterns stored = random_patterns(20, 200, 2);
  Model model = train("hebb", inputs_from(stored), {{"hebb.zero_diagonal", "true"}});
  const double bipolar = share_wrong(recall(model, stored), stored);
  model.set("hebb.binary", true);
  const double binary = share_wrong(recall(model, stored), stored);
  EXPECT_GT(binary, 3 * bipolar);
  EXPECT_NEAR(binary, 0.011, 0.008);  // twice the cross-talk's variance
}

TEST(Hebb, EqualsTheProjectionRuleOnOrthogonalPatterns) {
  const Inputs stored = inputs_from(walsh(32, 5, 3));
  const Pattern key = random_patterns(1, 32, 3)[0];
  EXPECT_LT(largest_difference(recall(train("hebb", stored, {{"hebb.quantize", "false"}}), {key})[0],
                               recall(train("projection", stored, {{"digitize.code", "bipolar"}}), {key})[0]),
            1e-6);
}

TEST(Hebb, NamesClassesByTagsOrCodesWhateverTheirSizes) {
  const Patterns prototypes = random_patterns(6, 256, 4);
  Inputs stored = inputs_from(prototypes);
  for (unsigned seed = 0; seed < 60; ++seed)
    stored.images.push_back(image_from(flipped(prototypes[0], 9, seed), {}, "0"));
  for (const char* response : {"tags", "codes"}) {
    const Model model = train("hebb-classes", stored, {{"hebb.response", response}});
    for (unsigned c = 0; c < prototypes.size(); ++c) {
      EXPECT_EQ(answer(model, flipped(prototypes[c], 30, c)).text("label"), std::to_string(c)) << response;
    }
  }
}

TEST(Hebb, ManyPatternsStreamIntoSumsThatAddAndForgetExactly) {
  const Patterns all = random_patterns(9000, 512, 5);
  const Inputs few = inputs_from({all.end() - 5, all.end()});
  Model model = train("hebb", inputs_from({all.begin(), all.end() - 5}), {{"hebb.zero_diagonal", "true"}});
  const std::vector<float> before = matrix_in(model);
  model.add(few);
  float sum = 0;
  for (const Pattern& pattern : all) sum += pattern[0] * pattern[7];
  EXPECT_EQ(matrix_in(model).at(7), sum);
  EXPECT_EQ(matrix_in(model).at(0), 0);
  model.forget(few);
  EXPECT_EQ(matrix_in(model), before);
}

TEST(Classical, RulesForBipolarPatternsRefuseOthers) {
  for (const char* name : {"hebb", "hopfield"}) {
    EXPECT_TRUE(contains(error_of([&] {
                           train(name, inputs_from(walsh(8, 2)), {{"digitize.code", "binary"}});
                         }),
                         "digitize.code=bipolar"));
  }
  EXPECT_TRUE(contains(error_of([] { train("hopfield", inputs_from(walsh(8, 8))); }), "span every entry"));
}

TEST(Classical, AddingAndForgettingEqualTraining) {
  const std::vector<std::pair<std::string, Settings>> memories{{"hebb", {}},
                                                               {"hebb-classes", {}},
                                                               {"hopfield", {}},
                                                               {"hopfield", {{"hopfield.rule", "hebb"}}},
                                                               {"lms", {{"lms.epochs", "20"}}},
                                                               {"lms", {{"lms.epochs", "3"}, {"lms.online", "true"}}}};
  const std::vector<Image> all = inputs_from(random_patterns(12, 40, 6), {}, 4).images;
  Inputs remaining;
  std::copy_if(all.begin() + 1, all.end(), std::back_inserter(remaining.images),
               [](const Image& image) { return image.label != "2"; });
  std::ranges::reverse(remaining.images);

  for (const auto& [name, settings] : memories) {
    Model model = train(name, {.images = {all.begin(), all.begin() + 3}}, settings);
    model.add({.images = {all.begin() + 3, all.end()}});
    model.forget_labels({"2"});
    model.forget({.images = {all[0]}});
    EXPECT_LT(largest_difference(matrix_in(model), matrix_in(Model::train(model.pipeline(), remaining))), 1e-6) << name;
  }
}

TEST(Hopfield, ProjectionHoldsSimilarPatternsThatHebbsRuleLoses) {
  Patterns stored;
  for (unsigned seed = 0; seed < 8; ++seed) stored.push_back(flipped(random_patterns(1, 128, 7)[0], 20, seed));
  stored.push_back(flipped(stored[0], 1, 0));
  const Model projection = train("hopfield", inputs_from(stored));
  EXPECT_EQ(recall(projection, stored), stored);
  EXPECT_NE(recall(train("hopfield", inputs_from(stored), {{"hopfield.rule", "hebb"}}), stored), stored);

  const Record at_rest = answer(projection, stored[3]);
  EXPECT_EQ(at_rest.number("steps"), 0);
  const Record noisy = answer(projection, flipped(stored[3], 12, 99));
  EXPECT_GE(noisy.number("steps"), 1);
  EXPECT_EQ(noisy.flag("converged"), true);
  EXPECT_EQ(noisy.text("match"), "pattern3");
  EXPECT_EQ(answer(projection, negative(stored[3])).text("match"), std::nullopt);
}

TEST(Hopfield, UnitsUpdatedInTurnSettleAtNoHigherEnergy) {
  constexpr std::size_t n = 50;
  for (const char* rule : {"hebb", "projection"}) {
    const Model model = train("hopfield", inputs_from(random_patterns(15, n, 8)), {{"hopfield.rule", rule}});
    const std::vector<float> m = matrix_in(model);
    const auto energy = [&](const Pattern& x) {
      double sum = 0;
      for (std::size_t i = 0; i < n * n; ++i) sum -= x[i / n] * m.at(i) * x[i % n];
      return sum;
    };
    for (const Pattern& key : random_patterns(20, n, 9)) {
      const Record record = answer(model, key);
      EXPECT_EQ(record.flag("converged"), true);
      EXPECT_LT(energy(record.array("recollection").floats()), energy(key));
    }
  }
}

TEST(Hopfield, UnitsUpdatedAtOnceMayOscillate) {
  const Model model =
      train("hopfield", inputs_from({{1, -1}}), {{"hopfield.synchronous", "true"}, {"hopfield.steps", "9"}});
  const Record record = answer(model, {1, 1});
  EXPECT_EQ(record.flag("converged"), false);
  EXPECT_EQ(record.number("steps"), 9);
}

TEST(Hopfield, SoftmaxHoldsMorePatternsThanEntriesAndFillsGaps) {
  const Patterns stored = random_patterns(300, 64, 10);
  const Model model = train("hopfield", inputs_from(stored), {{"hopfield.rule", "softmax"}});
  for (unsigned i = 0; i < 20; ++i) {
    Pattern key = flipped(stored[i], 5, i);
    std::fill_n(key.begin(), 16, 0);
    EXPECT_LT(largest_difference(recall(model, {key})[0], stored[i]), 1e-3);
  }
}

// Orthogonal keys make R's eigenvalues known: n times the share of the patterns that lie along each.
TEST(Lms, BatchFormEqualsPlainGradientDescent) {
  constexpr std::size_t n = 8;
  const Patterns axes = walsh(n, 3, 1);
  const Patterns keys{axes[0], axes[1], axes[2], axes[0], negative(axes[0]), axes[1]};
  constexpr double step = 0.7 / (n * 3.0 / 6);
  std::vector<float> m(2 * n);
  for (int epoch = 0; epoch < 5; ++epoch) {
    const std::vector<float> old = m;
    for (std::size_t i = 0; i < keys.size(); ++i) {
      for (std::size_t c = 0; c < 2; ++c) {
        const double error = (i % 2 == c) - std::inner_product(keys[i].begin(), keys[i].end(), &old[c * n], 0.0);
        for (std::size_t k = 0; k < n; ++k) m[c * n + k] += static_cast<float>(step * error * keys[i][k] / 6);
      }
    }
  }
  const Model model =
      train("lms", inputs_from(keys, {}, 2), {{"digitize.code", "bipolar"}, {"lms.rate", "0.7"}, {"lms.epochs", "5"}});
  EXPECT_LT(largest_difference(matrix_in(model), m), 1e-6);
}

TEST(Lms, ConvergesToTheOlam) {
  for (const int count : {6, 60}) {  // fewer patterns than entries, and more
    const Inputs stored = inputs_from(random_patterns(count, 12, 11), {}, 3);
    const std::vector<float> olam = matrix_in(train("olam", stored));
    EXPECT_LT(largest_difference(matrix_in(train("lms", stored)), olam), 1e-5);
    EXPECT_LT(largest_difference(matrix_in(train("lms", stored, {{"lms.online", "true"}})), olam),
              count < 12 ? 1e-5 : 0.01);
    EXPECT_GT(largest_difference(matrix_in(train("lms", stored, {{"lms.epochs", "1"}})), olam), 0.05);
  }
}

TEST(Lms, ReportsItsLearningCurveAndRefusesAnUnstableStep) {
  const Inputs stored = inputs_from(random_patterns(4, 12, 12));
  EXPECT_TRUE(
      contains(train("lms", stored).summary().json(), R"("learning_curve":[{"epoch":0,"mean_squared_error":0.25})"));
  EXPECT_TRUE(contains(error_of([&] { train("lms", stored, {{"lms.rate", "2"}}); }), "rate"));
}

TEST(Lms, RecallsPairedImagesOfAnotherSize) {
  const Patterns keys = random_patterns(5, 20, 13);
  const Patterns responses = random_patterns(5, 30, 14);
  const Settings settings{{"digitize.code", "bipolar"}, {"lms.response", "image"}};
  const Patterns recalled = recall(train("lms", inputs_from(keys, responses), settings), keys);
  for (std::size_t i = 0; i < keys.size(); ++i) EXPECT_LT(largest_difference(recalled[i], responses[i]), 1e-5);
}

TEST(ExperimentsOnData, AgreeWhereTheTheorySaysSo) {
  ENGRAM_NEEDS(data("brain"));
  const Scratch scratch;
  const Outcome run =
      execute({build_folder() / "bin/engram-experiments", data("umist"), data("orl"), data("brain"), scratch / "out"});
  ASSERT_EQ(run.status, 0) << run.err;
  for (const char* row : {"among 10 people | yes", "give the exact photos | yes", "0.333, 0.333 and 0.333",
                          "and the OLAM 0;", "100% exactly | yes", "20% of its pixels flipped | 100.0%"}) {
    EXPECT_TRUE(contains(run.out, row));
  }
  EXPECT_EQ(load(scratch / "out/7.png").pixels.height(), 5 * 64 + 4);
}

}  // namespace
}  // namespace engram::test
