#include "detector.hpp"

#include <opencv2/imgproc.hpp>

#include <cmath>
#include <numbers>

namespace engram::faces {
namespace {

double distance(const Pose& a, const Pose& b) { return std::hypot(a.x - b.x, a.y - b.y); }
bool overlap(const Pose& a, const Pose& b) { return distance(a, b) < 0.5 * std::max(a.size, b.size); }

// The accepted windows that are `side` pixels of the crop wide.
template <class Weak>
std::vector<Pose> windows_in(const Crop& crop, const Cascade<Weak>& cascade, double side, int step) {
  const cv::Size size = cv::Size2d(crop.pixels.size()) * (cascade.side() / side);
  cv::Mat shrunk;
  cv::resize(crop.pixels, shrunk, size, 0, 0, cv::INTER_LINEAR);
  const Affine to_photo = crop.to_photo * Affine::stretch(size.width, size.height, crop.pixels.cols, crop.pixels.rows);
  const double width = cascade.side() * std::hypot(to_photo.m[0], to_photo.m[3]);

  std::vector<Pose> windows;
  for (const cv::Point& corner : cascade.accepted(shrunk, step)) {
    const auto [x, y] = to_photo(corner.x + (cascade.side() - 1) / 2.0, corner.y + (cascade.side() - 1) / 2.0);
    windows.push_back({x, y, width, crop.tilt});
  }
  return windows;
}

template <class Weak>
Votes scan_around(const Cascade<Weak>& cascade, const Photo& photo, const Pose& pose,
                  std::initializer_list<double> turns) {
  Votes votes;
  for (const double turn : turns) {
    const Crop crop = photo.crop({pose.x, pose.y, pose.size, pose.tilt + turn}, 54, {84, 84});
    cv::normalize(crop.pixels, crop.pixels, 0, 255, cv::NORM_MINMAX);  // Haar cascades refuse dim windows
    for (const double side : {42.5, 46.5, 51.5, 56.5, 62.5, 68.5}) {
      for (const Pose& window : windows_in(crop, cascade, side, 1)) votes.add(window);
    }
  }
  return votes;
}

// Stretched to full contrast, the faint noise of a wall or sky can pass for a face.
bool is_flat(const Photo& photo, const Pose& pose) {
  constexpr double least_deviation = 4;
  cv::Scalar mean;
  cv::Scalar deviation;
  cv::meanStdDev(photo.crop(pose, 24, {16, 20}).pixels, mean, deviation);
  return deviation[0] < least_deviation;
}

std::vector<Pose> scan_whole(const Cascade<BinaryPattern>& cascade, const Photo& photo, double smallest, double tilt) {
  const double sine = std::abs(std::sin(tilt * std::numbers::pi / 180));
  const auto extent = [&](double along, double across) {
    return cvCeil((along + sine * across) * cascade.side() / smallest) + 8;
  };
  const cv::Size2d size = photo.size();
  const Crop crop = photo.crop({(size.width - 1) / 2, (size.height - 1) / 2, smallest, tilt}, cascade.side(),
                               {extent(size.width, size.height), extent(size.height, size.width)});
  std::vector<Pose> windows;
  for (int level = 0;; ++level) {
    const double side = cascade.side() * std::pow(1.2, level);
    if (side > std::min(crop.pixels.rows, crop.pixels.cols)) return windows;
    std::ranges::copy(windows_in(crop, cascade, side, level < 4 ? 2 : 1), std::back_inserter(windows));
  }
}

}  // namespace

void Votes::add(const Pose& window) {
  ++count;
  for (const auto part : {&Pose::x, &Pose::y, &Pose::size, &Pose::tilt}) {
    mean.*part += (window.*part - mean.*part) / count;
  }
}

Detector::Detector(const std::string& cascade_folder)
    : quick_(cascade_folder + "/lbpcascade_frontalface.xml"),
      careful_(cascade_folder + "/haarcascade_frontalface_alt2.xml"),
      strict_(cascade_folder + "/lbpcascade_frontalface_improved.xml") {}

// Windows of about one place and size make one proposal. The likeliest come first.
std::vector<Votes> Detector::proposals(const Photo& photo, double smallest) const {
  constexpr std::array<double, 3> tilts{0, -20, 20};
  std::array<std::vector<Pose>, tilts.size()> windows;
  parallel_for(tilts.size(), [&](Index i) { windows.at(i) = scan_whole(quick_, photo, smallest, tilts.at(i)); });

  std::vector<Votes> groups;
  for (const std::vector<Pose>& at_one_tilt : windows) {
    for (const Pose& window : at_one_tilt) {
      const auto group = std::ranges::find_if(groups, [&](const Votes& votes) {
        const auto [small, large] = std::minmax(votes.mean.size, window.size);
        return large < 1.5 * small && distance(votes.mean, window) < 0.25 * small;
      });
      (group == groups.end() ? groups.emplace_back() : *group).add(window);
    }
  }
  std::ranges::sort(groups, std::greater(), &Votes::count);
  // A face that fills the picture leaves a window no room around it.
  const cv::Size2d size = photo.size();
  groups.push_back({{size.width / 2, size.height / 2, std::min(size.width, size.height), 0}});
  return groups;
}

// Mean shift over the Haar cascade's votes, which the strict cascade must then second.
Votes Detector::settled(const Photo& photo, const Pose& start, double smallest, double needed) const {
  constexpr int most_rounds = 4;
  if (is_flat(photo, start)) return {};
  Votes votes = scan_around(careful_, photo, start, {0});
  if (votes.count == 0) return {};
  for (int round = 0; round < most_rounds; ++round) {
    const Pose before = votes.mean;
    votes = scan_around(careful_, photo, before, {-20, -10, 0, 10, 20});
    if (votes.count < needed * 0.75 || votes.mean.size < 0.9 * smallest) return {};
    if (round > 0 && std::abs(votes.mean.tilt - before.tilt) < 1.5) break;
  }
  Pose inner = votes.mean;
  inner.size *= 0.68;  // this cascade's window holds only the eyes, nose and mouth
  const double seconded = scan_around(strict_, photo, inner, {-10, 0, 10}).count;
  return {votes.mean, std::sqrt(votes.count * seconded)};
}

std::vector<Pose> Detector::find(const Photo& photo, double smallest, double votes) const {
  if (std::min(photo.size().width, photo.size().height) < smallest) return {};

  std::vector<Votes> found;
  for (const Votes& proposal : proposals(photo, smallest)) {
    const auto explains = [&](const Votes& face) {
      return face.count >= 3 * votes && overlap(face.mean, proposal.mean);
    };
    if (std::ranges::any_of(found, explains)) continue;
    if (const Votes face = settled(photo, proposal.mean, smallest, votes); face.count >= votes) found.push_back(face);
  }

  std::ranges::sort(found, std::greater(), &Votes::count);
  std::vector<Pose> faces;
  for (const Votes& face : found) {
    const auto same = [&](const Pose& better) { return overlap(better, face.mean); };
    if (std::ranges::none_of(faces, same)) faces.push_back(face.mean);
  }
  std::ranges::sort(faces, {}, &Pose::x);
  return faces;
}

}  // namespace engram::faces
