// The model file, and what add and forget do to it, whatever the memory.
#include "support/support.hpp"

namespace engram::test {
namespace {

Inputs people(int first, int last, int side = 6) {
  Inputs inputs;
  for (int person = first; person < last; ++person) {
    for (int photo = 0; photo < 3; ++photo) {
      Image& image =
          inputs.images.emplace_back(random_image(side, side, 10 * person + photo, "person" + std::to_string(person)));
      image.name = image.label + "/photo" + std::to_string(photo);
    }
  }
  return inputs;
}

std::string answers(const Model& model, const Inputs& inputs) {
  std::string all;
  for (const Record& record : model.run(inputs)) all += record.json();
  return all;
}

TEST(ModelFile, AReloadedModelAnswersTheSameAndSavesTheSameBytes) {
  const Scratch scratch;
  const Model fresh = Model::train(Pipeline::find("olam"), people(0, 4));
  fresh.save(scratch / "a.engram");
  const Model loaded = Model::load(scratch / "a.engram");
  EXPECT_EQ(answers(loaded, people(2, 6)), answers(fresh, people(2, 6)));
  loaded.save(scratch / "b.engram");
  EXPECT_TRUE(read(scratch / "a.engram") == read(scratch / "b.engram"));
}

TEST(ModelFile, EveryCutAndEveryFlippedByteIsRefused) {
  const Scratch scratch;
  Model::train(Pipeline::find("olam"), people(0, 2, 3)).save(scratch / "whole.engram");
  const std::string whole = read(scratch / "whole.engram");
  const auto refusal = [&](const std::string& bytes) {
    return error_of([&] { Model::load(scratch.write("bad.engram", bytes)); });
  };
  for (std::size_t at = 0; at < whole.size(); ++at) {
    std::string flipped = whole;
    flipped[at] = static_cast<char>(flipped[at] ^ (1 << (at % 8)));
    ASSERT_TRUE(contains(refusal(flipped), "bad.engram: ")) << "flipped at " << at;
    if (at % 7 == 0) {
      ASSERT_TRUE(contains(refusal(whole.substr(0, at)), "bad.engram: ")) << "cut at " << at;
    }
  }
  EXPECT_TRUE(contains(refusal(whole + "x"), "damaged"));
}

TEST(ModelFile, DamageInALargeArrayStopsTheRunThatNeedsIt) {
  const Scratch scratch;
  Model::train(Pipeline::find("projection"), people(0, 4, 700)).save(scratch / "large.engram");
  std::string bytes = read(scratch / "large.engram");
  bytes[bytes.size() / 2] ^= 1;
  const Model model = Model::load(scratch.write("large.engram", bytes));
  EXPECT_TRUE(contains(error_of([&] { model.run(people(0, 1, 700)); }), "fails its checksum"));
  EXPECT_TRUE(contains(error_of([&] { model.info(); }), "fails its checksum"));
  EXPECT_TRUE(contains(error_of([&] { model.save(scratch / "copy.engram"); }), "fails its checksum"));
}

TEST(ModelFile, SavingKeepsPermissionsAndLinks) {
  const Scratch scratch;
  Model::train(Pipeline::find("olam"), people(0, 2)).save(scratch / "real.engram");
  const auto owner_only = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(scratch / "real.engram", owner_only);
  fs::create_symlink("real.engram", scratch / "link.engram");
  Model::update(scratch / "link.engram", [](Model& model) { model.add(people(2, 3)); });
  EXPECT_TRUE(fs::is_symlink(scratch / "link.engram"));
  EXPECT_EQ(fs::status(scratch / "real.engram").permissions(), owner_only);
  EXPECT_EQ(Model::load(scratch / "real.engram").labels().size(), 3);
}

TEST(Updates, ForgettingLeavesNoTraceInTheFile) {
  const Scratch scratch;
  for (const char* pipeline : {"olam", "faces", "projection", "reconstruct"}) {
    SCOPED_TRACE(pipeline);
    Model model = Model::train(Pipeline::find(pipeline), people(0, 4, 32));
    model.forget_labels({"person1"});
    model.save(scratch / "model.engram");
    const std::string bytes = read(scratch / "model.engram");
    EXPECT_FALSE(contains(bytes, "person1"));
    EXPECT_TRUE(contains(bytes, "person2/photo0"));
    const Image gone = people(1, 2, 32).images[0];
    EXPECT_FALSE(contains(bytes, std::string(static_cast<const char*>(gone.pixels.data()), 32)));
  }
}

TEST(Updates, ARefusalLeavesTheModelAsItWas) {
  Model model = Model::train(Pipeline::find("olam"), people(0, 2));
  const std::string before = answers(model, people(0, 3));
  EXPECT_TRUE(contains(error_of([&] { model.forget(people(1, 3)); }), "person2/photo0: the model does not hold"));
  EXPECT_TRUE(contains(error_of([&] { model.forget(people(0, 2)); }), "no image"));
  EXPECT_TRUE(contains(error_of([&] { model.forget_labels({"persn1"}); }), "'person1'?"));
  Inputs with_a_bad_file = people(2, 3);
  with_a_bad_file.paths = {"absent.png"};
  EXPECT_TRUE(contains(error_of([&] { model.add(with_a_bad_file); }), "absent.png"));
  EXPECT_EQ(answers(model, people(0, 3)), before);
}

TEST(Updates, ACopyOfAModelIsUntouchedByAnUpdateOfSums) {
  Inputs many = people(0, 1400, 2);
  for (std::size_t i = 0; i < many.images.size(); ++i) many.images[i].label = "person" + std::to_string(i % 2);
  const Model original = Model::train(Pipeline::find("olam"), many);
  const std::string before = answers(original, people(1400, 1401, 2));
  Model copy = original;
  copy.add(people(1400, 1401, 2));
  EXPECT_EQ(answers(original, people(1400, 1401, 2)), before);
  EXPECT_NE(answers(copy, people(1400, 1401, 2)), before);
  EXPECT_TRUE(contains(error_of([&] { copy.forget_labels({"person0"}); }), "keeps only sums"));
}

TEST(Training, ALongRunOfBadFilesAtTheStartCanBeSkipped) {
  const Scratch scratch;
  Inputs inputs = people(0, 2);
  for (int i = 0; i < 70; ++i) inputs.paths.push_back(scratch.write(std::to_string(i) + ".png", ""));
  const Model model = Model::train(Pipeline::find("olam"), inputs, {.skip_bad = true});
  EXPECT_EQ(model.summary().number("skipped"), 70);
  EXPECT_EQ(model.summary().number("images"), 6);
}

}  // namespace
}  // namespace engram::test
