// The seven classical experiments. Each trains ordinary pipelines and sets the old claims beside what it measured.
#pragma once

#include "pictures.hpp"

namespace experiments {

struct Finding {
  std::string claim;
  std::string measured;
  bool agrees;
};

struct Result {
  std::vector<Finding> findings;
  cv::Mat picture;
  std::string caption;
  std::string details{};  // Markdown
};

// `folder` has train/PERSON/ and test/PERSON/, with other angles in test.
Result unseen_angles(const fs::path& folder);
// `folder` has photos anywhere below it.
Result hundred_photos(const fs::path& folder);
Result triplication(const fs::path& folder);
// `folder` has the MVTec layout.
Result subtraction(const fs::path& folder);

Result hebb_against_olam();
Result letters_across_fonts(const fs::path& letters);
Result letter_t(const fs::path& letters);

}  // namespace experiments
