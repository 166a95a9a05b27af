// Decides whether a key is a damaged copy of a stored image.
#pragma once

#include "gallery.hpp"

#include <optional>

namespace engram::completion {

struct Match {
  Index row;
  cv::Mat damage;  // pixels that hold nothing of the stored image
  bool exact;      // the other pixels are the stored ones, rather than a blurred or noisy form of them
  double gain = 1;
  double offset = 0;                       // they follow gain x + offset, in grey levels
  cv::Matx23d nudge = cv::Matx23d::eye();  // from the key's coordinates to the stored image's
};

// `missing` marks the known damage. If it marks nothing, damage is looked for.
std::optional<Match> recognise(const Gallery& gallery, const cv::Mat& key, const cv::Mat& missing);

}  // namespace engram::completion
