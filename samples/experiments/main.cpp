#include "experiments.hpp"

#include <fmt/format.h>
#include <fmt/os.h>
#include <opencv2/imgcodecs.hpp>

namespace experiments {
namespace {

struct Experiment {
  const char* title;
  std::function<Result()> run;
};

void run_all(const fs::path& angles, const fs::path& photos, const fs::path& scans, const fs::path& out) {
  const std::array<Experiment, 7> experiments{{
      {"Ten people, five angles", [&] { return unseen_angles(angles); }},
      {"A hundred photos", [&] { return hundred_photos(photos); }},
      {"Triplication", [&] { return triplication(photos); }},
      {"Image subtraction", [&] { return subtraction(scans); }},
      {"Hebb against the OLAM", hebb_against_olam},
      {"Letters across fonts", [] { return letters_across_fonts(LETTERS); }},
      {"The letter T", [] { return letter_t(LETTERS); }},
  }};

  fs::create_directories(out);
  std::string table = "| Experiment | Claim | Measured | Agrees |\n|---|---|---|---|\n";
  std::string sections;
  for (int number = 1; const auto& [title, run] : experiments) {
    const Result result = run();
    for (const auto& [claim, measured, agrees] : result.findings) {
      table += fmt::format("| {}. {} | {} | {} | {} |\n", number, title, claim, measured, agrees ? "yes" : "**no**");
    }
    const fs::path picture = out / fmt::format("{}.png", number);
    if (!cv::imwrite(picture, result.picture)) throw engram::Error(picture.string() + " cannot be written");
    sections +=
        fmt::format("\n## {0}. {1}\n\n![]({0}.png)\n\n{2}\n\n{3}", number, title, result.caption, result.details);
    ++number;
  }
  const std::string page = out / "results.md";
  auto file = fmt::output_file(page);
  file.print("# The classical experiments\n\n{}{}", table, sections);
  file.close();
  fmt::print("{}\nThe pictures are shown in {}\n", table, page);
}

}  // namespace
}  // namespace experiments

int main(int count, char** arguments) {
  if (count != 5) {
    std::fputs(
        "Reruns the seven classical experiments on associative memories.\n\n"
        "Usage: engram-experiments ANGLES PHOTOS SCANS OUT\n"
        "  ANGLES  train/PERSON/ and test/PERSON/, with other angles in test\n"
        "  PHOTOS  any folder of photos; up to a hundred are used\n"
        "  SCANS   train/good/, test/KIND/ and ground_truth/KIND/NAME_mask.png\n"
        "  OUT     where the pictures and results.md go\n",
        stderr);
    return 2;
  }
  try {
    experiments::run_all(arguments[1], arguments[2], arguments[3], arguments[4]);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "engram-experiments: %s\n", error.what());
    return 2;
  }
}
