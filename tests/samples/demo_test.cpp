#include "support/support.hpp"

namespace engram::test {
namespace {

TEST(Demo, DoesTheThreeJobsOnDrawnSamplesIfTheFacesCannotBeFetched) {
  const Scratch scratch;
  fs::create_directory_symlink(build_folder() / "bin", scratch / "bin");
  fs::permissions(scratch.write("offline/python3", "#!/bin/sh\nexit 1\n"), fs::perms::owner_all);
  const Outcome demo = execute(
      {"env", "PATH=" + scratch / "offline" + ":/usr/bin:/bin", source_folder() / "samples/demo/run", scratch / ""});
  ASSERT_EQ(demo.status, 0) << demo.err;
  EXPECT_TRUE(contains(demo.out, "faces that it draws itself"));

  const std::vector<std::string> lines = lines_of(demo.out);
  EXPECT_TRUE(contains(read(lines.end()[-3]), R"("accuracy":1.0)"));
  EXPECT_TRUE(contains(read(lines.end()[-2]), R"("restored":1.0)"));
  EXPECT_TRUE(contains(read(lines.end()[-1]), R"("image_auroc":1.0)"));
}

}  // namespace
}  // namespace engram::test
