// The `html` and `pictures` writers. Reports are opened in headless Chromium.
#include "support/support.hpp"

#include <algorithm>

namespace engram::test {
namespace {

constexpr const char* chromium = "/usr/bin/chromium";

Image noise(unsigned seed, const std::string& label, int side = 16) { return random_image(side, side, seed, label); }

class Report : public testing::Test {
 protected:
  void SetUp() override { ENGRAM_NEEDS(chromium); }

  // What `script` returns, run in the page once that has loaded.
  std::string ask(const std::string& script) const {
    const std::string probe = R"(<script>
      const all = (selector) => [...document.querySelectorAll(selector)];
      const texts = (selector) => all(selector).map((node) => node.textContent).join("|");
      const drawn = () => all("img").filter((image) => image.naturalWidth > 0).length;
      const answer = () => {)" +
                              script + R"(};
      onload = () => document.documentElement.replaceChildren(answer());
    </script>)";
    const Outcome outcome =
        execute({chromium, "--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking",
                 "--host-resolver-rules=MAP * ~NOTFOUND", "--user-data-dir=" + scratch / "profile", "--dump-dom",
                 "file://" + scratch.write("probed.html", read(page) + probe)});
    const std::size_t start = outcome.out.find('>', outcome.out.find("<html")) + 1;
    return outcome.out.substr(start, std::min<std::size_t>(outcome.out.rfind("</html>") - start, 2000));
  }

  Scratch scratch;
  std::string page = scratch / "report.html";
  RunOptions reporting{.writers = {{"html", {{"file", page}}}}};
};

TEST_F(Report, ShowsEachMistakeBesideAnExampleAndKeepsNamesAsText) {
  const std::string markup = "</script><!--<i>\"x\"";
  const Model model = Model::train(Pipeline::find("olam"), {.images = {noise(1, markup), noise(2, "__proto__")}});
  Inputs inputs{.images = {noise(1, markup), noise(2, "__proto__"), noise(2, markup)}};
  inputs.images[2].name = markup + "\xFF";
  evaluate(model, inputs, {.run = reporting});

  EXPECT_EQ(ask(R"(const source = (selector, i) => all(selector + " img")[i].src;
                   return [texts(".matrix td"), texts(".bad b"), all("i").length, drawn(),
                           source(".bad", 1) === source(".bad", 0)].join(";").replace(/[<>]/g, "^");)"),
            "1||1|1;^/script^^!--^i^\"x\" taken for __proto__;0;4;true");
}

TEST_F(Report, TakesTheExampleFromTheTrainingSetIfTheInputsHaveNone) {
  scratch.write("train/a/1.pgm", noise(1, ""));
  scratch.write("train/b/1.pgm", noise(2, ""));
  scratch.write("new/a/1.pgm", noise(2, ""));
  scratch.write("new/a/2.pgm", "P5 16 16 255 short");
  Model::train(Pipeline::find("faces"), {{scratch / "train"}}).save(scratch / "m.engram");
  EXPECT_EQ(engram_cli({"run", scratch / "m.engram", scratch / "new", "--report", page}).status, 1);
  EXPECT_EQ(ask(R"(return [texts("figcaption"), drawn(), texts("h2")].join(";");)"),
            "input|an example of b;2;Confusion matrix|Mistakes, surest first (1)|Failed inputs");
}

TEST_F(Report, GathersAllFoldsOfAReconstruction) {
  Inputs inputs;
  for (unsigned i = 0; i < 6; ++i) inputs.images.push_back(noise(i, "", 80));
  cross_validate(Pipeline::find("projection"), inputs, 3, {.run = reporting, .damage = "block"});
  EXPECT_EQ(ask(R"(return [all("article").length, drawn(), texts("article:first-child figcaption")].join(";");)"),
            "6;24;input|result|truth|difference from truth");
}

TEST_F(Report, TheSliderShowsWhatAnotherThresholdFlagsAmongTenThousand) {
  Model model = Model::train(Pipeline::find("novelty"), {.images = {noise(0, "good", 8)}});
  model.set("threshold", 0.001);
  Inputs inputs;
  for (unsigned i = 0; i < 10000; ++i) inputs.images.push_back(i < 100 ? noise(0, "good", 8) : noise(i, "odd", 8));
  evaluate(model, inputs, {.run = reporting});

  const std::string answer = ask(R"(
      const state = () => [texts("output").replace(/^\S+/, ""), all("article.bad").length];
      const before = state();
      const slider = all("input")[0];
      slider.value = slider.max;
      slider.dispatchEvent(new Event("input"));
      return [...before, ...state(), all("svg").length, all("*").length < 2000].join(";");)");
  EXPECT_EQ(answer,
            " flags 9900 of 10000: 9900 of 9900 defective, 0 of 100 good;60;"
            " flags 0 of 10000: 0 of 9900 defective, 0 of 100 good;0;2;true");
}

TEST_F(Report, StaysSmallAndKeepsThePicturesOfMistakes) {
  const auto picture = [](unsigned seed, const char* label) { return random_image(64, 64, seed, label, 3); };
  const Model model = Model::train(Pipeline::find("olam"), {.images = {picture(1, "a"), picture(2, "b")}});
  Inputs inputs{.images = std::vector<Image>(1300, picture(1, "a"))};  // 21 MB of pictures
  inputs.images[700].label = "b";
  evaluate(model, inputs, {.run = reporting});
  EXPECT_LT(fs::file_size(page), 17'000'000U);
  EXPECT_EQ(ask(R"(return all(".bad img").length;)"), "2");
}

TEST(Pictures, ShowWhatAMemoryHolds) {
  const Scratch scratch;
  const Image stored = noise(1, "a");
  const Model model =
      Model::train(Pipeline::find("projection").set("center", true), {.images = {stored, noise(2, "b")}});
  const std::vector<std::string> paths = model.draw(scratch / "out");
  const auto picture = [&](const std::string& name) {
    const auto found = std::ranges::find_if(paths, [&](const fs::path& path) { return path.stem() == name; });
    return load(found == paths.end() ? name : *found);
  };

  // The one axis of two centred images is their difference, with zero as middle grey.
  const Image other = noise(2, "b");
  const Image mean = picture("mean");
  const Image axis = picture("basis");
  double extent = 0;
  for (Index i = 0; i < 256; ++i) extent = std::max(extent, std::abs(stored.pixels.number(i) - other.pixels.number(i)));
  for (Index i = 0; i < 256; ++i) {
    const double a = stored.pixels.number(i);
    const double b = other.pixels.number(i);
    EXPECT_NEAR(mean.pixels.number(i), (a + b) / 2, 0.51);
    EXPECT_NEAR(std::abs(axis.pixels.number(i) - 127.5), 127.5 * std::abs(a - b) / extent, 0.51);
  }
}

}  // namespace
}  // namespace engram::test
