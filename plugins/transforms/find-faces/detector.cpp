#include "detector.hpp"

#include <opencv2/objdetect.hpp>

#include <cmath>
#include <numbers>

namespace engram::faces {

struct Cascades {
  cv::CascadeClassifier quick;
  cv::CascadeClassifier careful;

  explicit Cascades(const std::string& folder) {
    if (!quick.load(folder + "/lbpcascade_frontalface.xml") ||
        !careful.load(folder + "/haarcascade_frontalface_alt2.xml")) {
      throw Error("the face cascades are missing from " + folder + ". Build or install Engram again");
    }
  }
};

namespace {

// Windows that a cascade accepted.
struct Votes {
  Pose mean;
  double count = 0;

  void add(const Pose& window) {
    ++count;
    for (const auto part : {&Pose::x, &Pose::y, &Pose::size, &Pose::tilt}) {
      mean.*part += (window.*part - mean.*part) / count;
    }
  }
};

double distance(const Pose& a, const Pose& b) { return std::hypot(a.x - b.x, a.y - b.y); }

// The pose of a window of crop(pose, side, ...).
Pose pose_of(const cv::Rect& window, const Crop& crop, const Pose& pose, double side) {
  const auto [x, y] = crop.to_photo(window.x + (window.width - 1) / 2.0, window.y + (window.height - 1) / 2.0);
  return {x, y, window.width * pose.size / side, pose.tilt};
}

// OpenCV's threads report windows in any order; sorted, they give the same result on every run.
std::vector<cv::Rect> accepted(cv::CascadeClassifier& cascade, const cv::Mat& pixels, double scale_step,
                               int smallest = 0, int largest = 0) {
  std::vector<cv::Rect> windows;
  cascade.detectMultiScale(pixels, windows, scale_step, 0, 0, {smallest, smallest}, {largest, largest});
  std::ranges::sort(windows, {}, [](const cv::Rect& window) { return std::tuple(window.width, window.y, window.x); });
  return windows;
}

std::vector<Pose> scan_whole(cv::CascadeClassifier& cascade, const Photo& photo, double smallest, double tilt) {
  const double side = cascade.getOriginalWindowSize().width;
  const double sine = std::abs(std::sin(tilt * std::numbers::pi / 180));
  const auto [width, height] = cv::Size2d(photo.size());
  const auto extent = [&](double along, double across) {
    return cvCeil((along + sine * std::min(across, 4 * along)) * side / smallest) + 8;
  };
  const Pose centre{(width - 1) / 2, (height - 1) / 2, smallest, tilt};
  const Crop crop = photo.crop(centre, side, {extent(width, height), extent(height, width)});

  std::vector<Pose> poses;
  for (const cv::Rect& window : accepted(cascade, crop.pixels, 1.2))
    poses.push_back(pose_of(window, crop, centre, side));
  return poses;
}

// Windows of about one place and size become one candidate.
std::vector<Votes> grouped(const std::vector<Pose>& windows) {
  std::vector<Votes> groups;
  for (const Pose& window : windows) {
    const auto group = std::ranges::find_if(groups, [&](const Votes& votes) {
      const auto [small, large] = std::minmax(votes.mean.size, window.size);
      return distance(votes.mean, window) < 0.25 * small && large < 1.5 * small;
    });
    (group == groups.end() ? groups.emplace_back() : *group).add(window);
  }
  return groups;
}

Votes scan_around(cv::CascadeClassifier& cascade, const Photo& photo, const Pose& pose,
                  std::initializer_list<double> turns) {
  // OpenCV tries every position only for windows of over twice the cascade's size.
  constexpr double side = 54;
  Votes votes;
  for (const double turn : turns) {
    const Pose turned{pose.x, pose.y, pose.size, pose.tilt + turn};
    const Crop crop = photo.crop(turned, side, {84, 84});
    cv::normalize(crop.pixels, crop.pixels, 0, 255, cv::NORM_MINMAX);  // Haar cascades refuse dim windows
    for (const cv::Rect& window : accepted(cascade, crop.pixels, 1.1, 41, 72)) {
      votes.add(pose_of(window, crop, turned, side));
    }
  }
  return votes;
}

// Mean shift over the Haar cascade's votes, which the other cascade must then second.
Votes settled(Cascades& cascades, const Photo& photo, const Pose& start, double needed) {
  constexpr int most_rounds = 4;
  Votes votes = scan_around(cascades.careful, photo, start, {0});
  for (int round = 0; round < most_rounds && votes.count > 0; ++round) {
    const Pose before = votes.mean;
    votes = scan_around(cascades.careful, photo, before, {-20, -10, 0, 10, 20});
    if (votes.count < needed / 2) return {};
    if (round > 0 && std::abs(votes.mean.tilt - before.tilt) < 1.5) break;
  }
  if (votes.count == 0) return {};
  return {votes.mean, std::sqrt(votes.count * scan_around(cascades.quick, photo, votes.mean, {-10, 0, 10}).count)};
}

}  // namespace

Detector::Detector(std::string cascade_folder) : folder_(std::move(cascade_folder)) {
  idle_.push_back(std::make_unique<Cascades>(folder_));
}

Detector::~Detector() = default;

template <class Job>
auto Detector::with_cascades(const Job& job) const {
  std::unique_ptr<Cascades> cascades;
  if (const std::scoped_lock lock(idle_mutex_); !idle_.empty()) {
    cascades = std::move(idle_.back());
    idle_.pop_back();
  }
  if (!cascades) cascades = std::make_unique<Cascades>(folder_);
  auto result = job(*cascades);
  const std::scoped_lock lock(idle_mutex_);
  idle_.push_back(std::move(cascades));
  return result;
}

std::vector<Pose> Detector::find(const Photo& photo, double smallest, double votes) const {
  const auto [width, height] = cv::Size2d(photo.size());
  if (std::min(width, height) < smallest) return {};

  constexpr std::array<double, 2> tilts{-11, 11};
  std::array<std::vector<Pose>, 2> windows;
  parallel_for(2, [&](Index i) {
    windows.at(i) = with_cascades([&](Cascades& own) { return scan_whole(own.quick, photo, smallest, tilts.at(i)); });
  });
  windows[0].insert(windows[0].end(), windows[1].begin(), windows[1].end());
  std::vector<Votes> candidates = grouped(windows[0]);
  // A face that fills the picture leaves a window no room around it.
  candidates.push_back({{width / 2, height / 2, std::min(width, height), 0}});

  parallel_for(std::ssize(candidates), [&](Index i) {
    candidates[i] = with_cascades([&](Cascades& own) { return settled(own, photo, candidates[i].mean, votes); });
  });
  std::ranges::stable_sort(candidates, std::greater(), &Votes::count);

  std::vector<Pose> faces;
  for (const Votes& candidate : candidates) {
    const auto overlaps = [&](const Pose& face) {
      return distance(face, candidate.mean) < 0.5 * std::max(face.size, candidate.mean.size);
    };
    if (candidate.count >= votes && std::ranges::none_of(faces, overlaps)) faces.push_back(candidate.mean);
  }
  std::ranges::sort(faces, {}, &Pose::x);
  return faces;
}

}  // namespace engram::faces
