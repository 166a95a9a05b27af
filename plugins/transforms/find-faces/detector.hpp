// Finds faces with three of OpenCV's cascades. A quick one (local binary patterns) proposes places. A Haar cascade then
// scans each place densely, at several tilts, and the pose moves to the mean of the windows that it accepts, until it
// settles. That mean follows the face wherever the search began, so it aligns faces without any landmarks.
// The third cascade errs on other things than the first two, so its second opinion removes most false faces.
#pragma once

#include "cascade.hpp"
#include "photo.hpp"

namespace engram::faces {

// Windows that a cascade accepted.
struct Votes {
  Pose mean;
  double count = 0;

  void add(const Pose& window);
};

class Detector {
 public:
  explicit Detector(const std::string& cascade_folder);

  // Left to right. The search starts at faces `smallest` pixels wide. A face needs `votes` accepted windows, as a
  // geometric mean over the last two cascades.
  std::vector<Pose> find(const Photo& photo, double smallest, double votes) const;

 private:
  std::vector<Votes> proposals(const Photo& photo, double smallest) const;
  Votes settled(const Photo& photo, const Pose& start, double smallest, double needed) const;

  Cascade<BinaryPattern> quick_;
  Cascade<HaarTree> careful_;
  Cascade<BinaryPattern> strict_;
};

}  // namespace engram::faces
