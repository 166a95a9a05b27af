// Finds faces with two of OpenCV's cascades. A quick one (local binary patterns) proposes places. A Haar cascade then
// scans each place densely, at several tilts, and the pose moves to the mean of the windows that it accepts, until it
// settles. That mean follows the face wherever the search began, so it aligns faces without any landmarks.
#pragma once

#include "photo.hpp"

#include <memory>
#include <mutex>

namespace engram::faces {

struct Cascades;

class Detector {
 public:
  explicit Detector(std::string cascade_folder);
  ~Detector();

  // Left to right. A face is at least `smallest` pixels wide, and both cascades accept it in `votes` windows (their
  // geometric mean). May be called from many threads.
  std::vector<Pose> find(const Photo& photo, double smallest, double votes) const;

 private:
  // A cascade keeps scratch data, so each job borrows its own pair.
  template <class Job>
  auto with_cascades(const Job& job) const;

  std::string folder_;
  mutable std::mutex idle_mutex_;
  mutable std::vector<std::unique_ptr<Cascades>> idle_;
};

}  // namespace engram::faces
