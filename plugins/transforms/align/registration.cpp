#include "registration.hpp"

#include <opencv2/imgproc.hpp>

#include <numbers>

namespace align {
namespace {

// Unrelated pictures differ by 1.13 standard deviations on average.
constexpr double unlike = 0.75;
// A wide turn must cut the misfit to this share, so that round and symmetric parts are left as they lie.
constexpr double clearly_better = 0.9;
// Gauss-Newton finds its way from half these steps away.
constexpr double turn_step = std::numbers::pi / 12;
constexpr double shift_step = 0.08;

// Of two fits of a repeating pattern, the smaller shift wins: it leaves more of the picture to inspect.
double cost(const Fit& fit) { return fit.misfit + std::hypot(fit.pose.x, fit.pose.y); }

float sample(const cv::Mat_<float>& image, float x, float y) {
  const int left = std::min(static_cast<int>(x), image.cols - 2);
  const int top = std::min(static_cast<int>(y), image.rows - 2);
  const float across = x - static_cast<float>(left);
  const float* above = image[top] + left;
  const float* below = image[top + 1] + left;
  const float upper = above[0] + across * (above[1] - above[0]);
  const float lower = below[0] + across * (below[1] - below[0]);
  return upper + (y - static_cast<float>(top)) * (lower - upper);
}

// Inverse compositional Gauss-Newton (Baker and Matthews) at one size, with Cauchy weights so that a defect does not
// pull the part towards itself.
class Descent {
 public:
  Descent(const Thumbnail& reference, const Thumbnail& picture, int level)
      : reference_(reference.levels.at(level).values),
        picture_(picture.levels.at(level)),
        aspect_(picture.aspect),
        slopes_(reference_.size()) {
    const double side = reference_.rows;
    const double centre = (side - 1) / 2;
    for (int y = 1; y + 1 < reference_.rows; ++y) {
      for (int x = 1; x + 1 < reference_.cols; ++x) {
        const double dx = (reference_(y, x + 1) - reference_(y, x - 1)) * side / (2 * aspect_);
        const double dy = (reference_(y + 1, x) - reference_(y - 1, x)) * side / 2;
        slopes_(y, x) = cv::Vec3d(((x - centre) * aspect_ * dy - (y - centre) * dx) / side, dx, dy);
      }
    }
  }

  Fit from(Pose pose, bool may_turn) {
    double misfit = compare(pose);
    for (int iteration = 0; iteration < 10; ++iteration) {
      const cv::Vec3d change = step(misfit, may_turn);
      pose.turn -= change[0];
      pose.x -= std::cos(pose.turn) * change[1] - std::sin(pose.turn) * change[2];
      pose.y -= std::sin(pose.turn) * change[1] + std::cos(pose.turn) * change[2];
      misfit = compare(pose);
      if (cv::norm(change) * reference_.rows < 0.01) break;
    }
    return {pose, misfit};
  }

 private:
  struct Point {
    int x, y;
    float difference;
  };

  // The differences where the two overlap, after matching their mean and contrast there.
  double compare(const Pose& pose) {
    const engram::Affine to_picture = pose.on_grid(reference_.size(), aspect_);
    const int last = reference_.rows - 1;
    points_.clear();
    cv::Vec2d sums;
    cv::Vec2d squares;
    for (int y = 1; y < last; ++y) {
      for (int x = 1; x < last; ++x) {
        const auto [u, v] = to_picture(x, y);
        if (u < 0 || v < 0 || u > last || v > last || picture_.weights(cvRound(v), cvRound(u)) < 0.99F) continue;
        points_.push_back({x, y, sample(picture_.values, static_cast<float>(u), static_cast<float>(v))});
        const cv::Vec2d pair(points_.back().difference, reference_(y, x));
        sums += pair;
        squares += pair.mul(pair);
      }
    }
    const auto count = static_cast<double>(points_.size());
    const cv::Vec2d means = sums / std::max(count, 1.0);
    const cv::Vec2d variances = squares / std::max(count, 1.0) - means.mul(means);
    if (count < 16 || std::min(variances[0], variances[1]) < 1e-4) {
      points_.clear();
      return 2 * unlike;
    }
    const double gain = std::sqrt(variances[1] / variances[0]);
    double total = 0;
    for (Point& point : points_) {
      point.difference =
          static_cast<float>((point.difference - means[0]) * gain + means[1] - reference_(point.y, point.x));
      total += std::abs(point.difference);
    }
    return total / count / std::sqrt(variances[1]);
  }

  cv::Vec3d step(double misfit, bool may_turn) const {
    const auto tolerance = static_cast<float>(std::pow(3 * misfit + 0.05, 2));
    cv::Matx44f sums;  // of the outer products of (slope, difference)
    for (const auto& [x, y, difference] : points_) {
      const cv::Vec3f& slope = slopes_(y, x);
      const cv::Vec4f row(may_turn ? slope[0] : 0, slope[1], slope[2], difference);
      const cv::Vec4f weighted = row * (tolerance / (tolerance + difference * difference));
      for (int i = 0; i < 3; ++i) {
        for (int j = 0; j < 4; ++j) sums(i, j) += weighted[i] * row[j];
      }
    }
    // Damping holds still what the picture does not determine, such as a shift along stripes.
    cv::Matx33d normal = sums.get_minor<3, 3>(0, 0);
    normal += cv::Matx33d::eye() * (1e-4 * cv::trace(normal) + 1e-9);
    return normal.solve(cv::Vec3d(sums(0, 3), sums(1, 3), sums(2, 3)), cv::DECOMP_LU);
  }

  cv::Mat_<float> reference_;
  const Thumbnail::Level& picture_;
  double aspect_;
  cv::Mat_<cv::Vec3f> slopes_;  // of the reference, by turn, x and y
  std::vector<Point> points_;
};

}  // namespace

engram::Affine Pose::on_grid(cv::Size grid, double aspect) const {
  const double across = aspect / grid.width;
  const double down = 1.0 / grid.height;
  const cv::Point2d centre((grid.width - 1) / 2.0, (grid.height - 1) / 2.0);
  const engram::Affine to_scene{{across, 0, -centre.x * across, 0, down, -centre.y * down}};
  const engram::Affine motion{{std::cos(turn), -std::sin(turn), x, std::sin(turn), std::cos(turn), y}};
  return engram::Affine{{1 / across, 0, centre.x, 0, 1 / down, centre.y}} * motion * to_scene;
}

Thumbnail::Thumbnail(const cv::Mat& grey, const cv::Mat& weights, double scene_aspect) : aspect(scene_aspect) {
  const auto reduced = [](const cv::Mat& image, int length) {
    cv::Mat small;
    cv::resize(image, small, {length, length}, 0, 0, cv::INTER_AREA);
    cv::GaussianBlur(small, small, {5, 5}, 0.7, 0.7, cv::BORDER_REPLICATE);
    return small;
  };
  const cv::Mat known = grey.mul(weights);
  for (int level = 0; level < 3; ++level) {
    const int length = side >> (2 - level);
    Level& made = levels.at(level);
    made.weights = reduced(weights, length);
    made.values = reduced(known, length) / cv::max(made.weights, 1e-6);
    cv::Scalar mean;
    cv::Scalar deviation;
    cv::meanStdDev(made.values, mean, deviation, made.weights > 0.5);
    made.values = (made.values - mean[0]) / std::max(deviation[0], 1e-6 + 1e-4 * std::abs(mean[0]));
    made.values.setTo(0, made.weights < 1e-6);
  }
}

Fit find_pose(const Thumbnail& reference, const Thumbnail& picture, double max_turn, double max_shift) {
  std::array descents{Descent(reference, picture, 0), Descent(reference, picture, 1), Descent(reference, picture, 2)};
  const auto allowed = [&](const Fit& fit) {
    const double turn = std::abs(std::remainder(fit.pose.turn, 2 * std::numbers::pi));
    return turn <= max_turn && std::abs(fit.pose.x) <= max_shift * picture.aspect && std::abs(fit.pose.y) <= max_shift;
  };
  // The best few starts at the coarsest size go on to the next, and the best of those to the finest.
  const auto search = [&](const std::vector<double>& turns, bool may_turn) {
    std::vector<Fit> fits;
    for (const double turn : turns) {
      for (const auto& [x, y] : {std::pair{0, 0}, {1, 0}, {-1, 0}, {0, 1}, {0, -1}}) {
        const Fit fit = descents[0].from({turn, x * shift_step * picture.aspect, y * shift_step}, may_turn);
        const auto same = [&](const Fit& other) {
          return std::hypot(other.pose.turn - fit.pose.turn, other.pose.x - fit.pose.x, other.pose.y - fit.pose.y) <
                 0.02;
        };
        if (std::ranges::none_of(fits, same)) fits.push_back(fit);
      }
    }
    std::ranges::sort(fits, {}, cost);
    fits.resize(std::min<std::size_t>(fits.size(), 3));
    Fit best{.pose = {}, .misfit = unlike};
    for (const Fit& coarse : fits) {
      const Fit fit = descents[1].from(coarse.pose, may_turn);
      if (allowed(fit) && cost(fit) < cost(best)) best = fit;
    }
    if (best.misfit >= unlike) return best;
    const Fit fine = descents[2].from(best.pose, may_turn);
    return allowed(fine) ? fine : best;
  };

  Fit best = max_turn > 0 ? search({0, turn_step, -turn_step}, true) : Fit{.pose = {}, .misfit = unlike};
  if (best.misfit >= unlike) best = search({0}, false);  // the turn of a round part may drift past the limit
  std::vector<double> wide;
  for (int i = 2; i * turn_step < max_turn + turn_step / 2; ++i)
    wide.insert(wide.end(), {i * turn_step, -i * turn_step});
  const Fit turned = search(wide, true);
  return cost(turned) < clearly_better * cost(best) ? turned : best;
}

}  // namespace align
