// Kills, full disks, races and memory caps.
#include "support/support.hpp"

#include <chrono>
#include <random>
#include <thread>

namespace engram::test {
namespace {

class Faults : public testing::Test {
 protected:
  void SetUp() override {
    for (int person = 0; person < 8; ++person) {
      for (int photo = 0; photo < 3; ++photo) {
        scratch.write(folder(person) + "/" + std::to_string(photo) + ".pgm",
                      random_image(200, 200, 10 * person + photo));
      }
    }
    ASSERT_EQ(engram_cli({"train", "olam", folder(0), folder(1), "-o", model}).status, 0);
    old_model = read(model);
  }
  std::string folder(int person) const { return scratch / ("in/p" + std::to_string(person)); }
  std::vector<std::vector<std::string>> changes() const {
    return {
        {"train", "olam", scratch / "in", "-o", model}, {"add", model, folder(2)}, {"forget", model, "--label", "p0"}};
  }
  static Outcome under(std::vector<std::string> launcher, const std::vector<std::string>& arguments) {
    launcher.push_back(program());
    launcher.insert(launcher.end(), arguments.begin(), arguments.end());
    return execute(launcher);
  }

  Scratch scratch;
  std::string model = scratch / "models/model.engram";
  std::string old_model;
};

TEST_F(Faults, AKillAtAnyMomentLeavesTheOldModelOrTheNew) {
  std::mt19937 random(1);
  int interrupted = 0;
  for (const auto& change : changes()) {
    scratch.write(model, old_model);
    const auto start = std::chrono::steady_clock::now();
    ASSERT_EQ(engram_cli(change).status, 0);
    const std::chrono::duration<double> whole_job = std::chrono::steady_clock::now() - start;
    const std::string new_model = read(model);

    for (int kill = 0; kill < 34; ++kill) {
      scratch.write(model, old_model);
      const double delay = std::uniform_real_distribution(1e-4, whole_job.count())(random);
      interrupted +=
          under({"timeout", "--foreground", "-s", kill % 2 == 0 ? "KILL" : "INT", std::to_string(delay)}, change)
                      .status != 0
              ? 1
              : 0;
      const std::string left = read(model);
      ASSERT_TRUE(left == old_model || left == new_model) << change[0] << " killed after " << delay << " s";
    }
  }
  EXPECT_GT(interrupted, 0);
}

TEST_F(Faults, AFailedWriteLeavesTheOldModelAndNoLitter) {
  for (const auto& change : changes()) {
    const Outcome outcome = under({"prlimit", "--fsize=50000"}, change);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_TRUE(contains(outcome.err, "model.engram: cannot write"));
    EXPECT_TRUE(read(model) == old_model);
    EXPECT_EQ(std::distance(fs::directory_iterator(scratch / "models"), {}), 1);
  }
  EXPECT_EQ(under({"sh", "-c", R"("$0" "$@" >/dev/full)"}, {"run", model, folder(0)}).status, 2);
}

TEST_F(Faults, AddsAtOnceLoseNothingAndARunSeesAWholeModel) {
  {
    std::vector<std::jthread> jobs;
    for (int person = 2; person < 8; ++person) {
      jobs.emplace_back([&, person] { EXPECT_EQ(engram_cli({"add", model, folder(person)}).status, 0); });
    }
    for (int i = 0; i < 6; ++i) {
      const Outcome run = engram_cli({"run", model, folder(1), "--format", "jsonl"});
      ASSERT_EQ(run.status, 0) << run.err;
      EXPECT_EQ(run.records().at(0).text("label"), "p1");
    }
  }
  EXPECT_EQ(Model::load(model).labels().size(), 8);
}

// Sanitizers reserve more address space than any cap allows.
using FaultsUnderACap = Faults;

TEST_F(FaultsUnderACap, AJobTooLargeForMemoryIsRefusedWithTheSettingToLower) {
  const Outcome outcome = under({"prlimit", "--as=1000000000"},
                                {"train", "projection", scratch / "in", "-o", model, "--set", "digitize.width=9000"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_TRUE(contains(outcome.err, "of memory"));
  EXPECT_TRUE(contains(outcome.err, "digitize.width"));
  EXPECT_TRUE(read(model) == old_model);
}

}  // namespace
}  // namespace engram::test
