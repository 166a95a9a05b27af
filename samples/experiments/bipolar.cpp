// The experiments on black-and-white patterns.
#include "experiments.hpp"

#include <fmt/format.h>

namespace experiments {
namespace {

using engram::Model;
using engram::Pipeline;

constexpr int trials = 200;

cv::Mat random_pattern(cv::Size size, cv::RNG& random) {
  cv::Mat bits(size, CV_8U);
  random.fill(bits, cv::RNG::UNIFORM, 0, 2);
  return cv::Mat_<float>(bits);
}

// `trials` copies, of each pattern in turn, each with exactly `share` of its pixels flipped.
Pictures noisy_copies(const Pictures& patterns, double share, cv::RNG& random) {
  Pictures copies;
  for (std::size_t i = 0; i < trials; ++i) {
    cv::Mat_<float> copy = patterns[i % patterns.size()].clone();
    int pixels_left = copy.rows * copy.cols;
    int flips_left = cvRound(share * pixels_left);
    for (float& pixel : copy) {
      if (random.uniform(0, pixels_left--) >= flips_left) continue;
      pixel = 1 - pixel;
      --flips_left;
    }
    copies.push_back(copy);
  }
  return copies;
}

// Through the quantiser, which the projection pipeline lacks.
Pictures recall(const Model& model, const engram::Inputs& keys) {
  Pictures recalled = pictures_of(model.run(keys), "recollection");
  for (cv::Mat& pattern : recalled) pattern = cv::Mat_<float>(cv::Mat((pattern >= 0) / 255));
  return recalled;
}

// Per cent of the recollections that equal their pattern.
double exact_recalls(const Pictures& recalled, const Pictures& patterns) {
  double exact = 0;
  for (std::size_t i = 0; i < recalled.size(); ++i) exact += cv::norm(recalled[i], patterns[i % patterns.size()]) == 0;
  return 100 * exact / static_cast<double>(recalled.size());
}

// Per cent of the pixels.
double wrong_bits(const Pictures& recalled, const Pictures& patterns) {
  double wrong = 0;
  for (std::size_t i = 0; i < recalled.size(); ++i) {
    wrong += cv::norm(recalled[i], patterns[i % patterns.size()], cv::NORM_L1);
  }
  return 100 * wrong / static_cast<double>(recalled.size() * patterns[0].total());
}

// Per cent of the keys.
double wrong_names(const Model& model, const Pictures& keys, std::size_t classes) {
  const std::vector<engram::Record> answers = model.run(inputs_of(keys));
  double wrong = 0;
  for (std::size_t i = 0; i < answers.size(); ++i) wrong += answers[i].text("label") != std::to_string(i % classes);
  return 100 * wrong / static_cast<double>(answers.size());
}

// Counts the settings in which each memory makes fewer errors.
struct Contest {
  int hebb = 0;
  int olam = 0;
  int ties = 0;

  std::string add(double hebb_errors, double olam_errors) {
    if (hebb_errors == olam_errors)
      ++ties;
    else
      ++(hebb_errors < olam_errors ? hebb : olam);
    return fmt::format(" {:.1f} | {:.1f} |", hebb_errors, olam_errors);
  }
  std::string text() const {
    return fmt::format("Hebb wins {} settings and the OLAM {}; {} are ties", hebb, olam, ties);
  }
};

Finding recovery(const std::string& claim, const Pictures& recalled, const Pictures& patterns) {
  const double exact = exact_recalls(recalled, patterns);
  return {claim, fmt::format("{:.1f}% of {} noisy keys give the exact answer", exact, recalled.size()), exact >= 90};
}

Pictures read_glyphs(const fs::path& path) {
  const engram::Inputs glyphs{.paths = {path}};
  return pictures_of(Model::train(Pipeline::find("hebb"), glyphs).run(glyphs), "image");
}

}  // namespace

Result hebb_against_olam() {
  cv::RNG random(1);
  Contest autoassociation;
  Contest classification;
  std::vector<Pictures> examples;
  std::string table =
      "Errors in per cent, on random patterns of 100 entries.\n\n"
      "| Load p/n | Noise | Wrong bits: Hebb | OLAM | Wrong names: Hebb | OLAM |\n|---|---|---|---|---|---|\n";
  for (const std::size_t stored : {10, 25, 50, 75, 90}) {
    Pictures patterns(stored);
    for (cv::Mat& pattern : patterns) pattern = random_pattern({10, 10}, random);
    const auto train = [&](const char* pipeline) {
      return Model::train(Pipeline::find(pipeline).set("digitize.code", "bipolar"), inputs_of(patterns));
    };
    const Model hebb = train("hebb");
    const Model projection = train("projection");
    const Model hebb_classes = train("hebb-classes");
    const Model olam = train("olam");

    for (const int noise : {0, 10, 20, 30, 40}) {
      const Pictures keys = noisy_copies(patterns, noise / 100.0, random);
      const Pictures by_hebb = recall(hebb, inputs_of(keys));
      const Pictures by_olam = recall(projection, inputs_of(keys));
      table +=
          fmt::format("| 0.{} | {} |{}{}\n", stored, noise,
                      autoassociation.add(wrong_bits(by_hebb, patterns), wrong_bits(by_olam, patterns)),
                      classification.add(wrong_names(hebb_classes, keys, stored), wrong_names(olam, keys, stored)));
      if (stored == 25 && noise == 10) examples = {patterns, keys, by_hebb, by_olam};
    }
  }
  return {
      {{"The OLAM is better at autoassociation", autoassociation.text(), autoassociation.olam > autoassociation.hebb},
       {"Hebb's rule is better at classification", classification.text(), classification.hebb > classification.olam}},
      sheet(examples, 60),
      "At a load of 0.25: patterns; keys with 10% noise; recalled by Hebb's rule; by the OLAM.",
      table};
}

Result letters_across_fonts(const fs::path& letters) {
  cv::RNG random(2);
  const Model model = Model::train(Pipeline::find("hebb-pairs"), {.paths = {letters / "pairs.csv"}});
  const Pictures large = read_glyphs(letters / "large");
  const Pictures small = read_glyphs(letters / "small");
  const Pictures keys = noisy_copies(large, 0.3, random);
  const Pictures recalled = recall(model, inputs_of(keys));
  const double clean = exact_recalls(recall(model, inputs_of(large)), small);
  return {
      {{"Hebb's rule maps three 7x9 letters to their 3x5 forms", fmt::format("{:.0f}% exactly", clean), clean == 100},
       recovery("It still answers with 30% of the pixels flipped", recalled, small)},
      sheet({keys, recalled}, 90, 12),
      "Keys with 30% noise; the answers."};
}

Result letter_t(const fs::path& letters) {
  cv::RNG random(3);
  const Pictures t = read_glyphs(letters / "block" / "T.txt");
  const Pictures flipped = noisy_copies(t, 0.2, random);
  Pictures halves(trials);
  for (cv::Mat& half : halves) {
    half = random_pattern(t[0].size(), random);
    t[0].rowRange(0, half.rows / 2).copyTo(half.rowRange(0, half.rows / 2));
  }

  const engram::Inputs stored{.paths = {letters / "block"}};
  const Model model = Model::train(Pipeline::find("hopfield"), stored);
  const Model by_hebb = Model::train(Pipeline::find("hopfield").set("hopfield.rule", "hebb"), stored);
  const Pictures from_hebb = recall(by_hebb, inputs_of(flipped));
  const Pictures from_halves = recall(model, inputs_of(halves));
  const Pictures from_flipped = recall(model, inputs_of(flipped));
  return {{recovery("T comes back when its lower half is noise", from_halves, t),
           recovery("T comes back with 20% of its pixels flipped", from_flipped, t),
           recovery("The same with Hebb's rule for the weights, not projection", from_hebb, t)},
          sheet({halves, from_halves, flipped, from_flipped, from_hebb}, 60),
          "A Hopfield net that holds H, L, T and X: keys; final states; keys; final states; those by Hebb's rule."};
}

}  // namespace experiments
