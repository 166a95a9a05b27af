// The novelty memory against its equations, worked out here with OpenCV's linear algebra.
#include "support/support.hpp"

#include <engram/sdk/opencv.hpp>

#include <algorithm>

namespace engram::test {
namespace {

constexpr int height = 6;
constexpr int width = 7;
constexpr int positions = height * width;

using Images = std::vector<Image>;

Images noise(int count, unsigned seed) {
  Images images;
  for (int i = 0; i < count; ++i) images.push_back(random_image(height, width, seed + i, "good", 3));
  return images;
}

Pipeline memory(const std::string& form, double ridge, bool center = true) {
  return {"",
          {{"digitize", {{"color", std::string("color")}}},
           {"novelty", {{"form", form}, {"ridge", ridge}, {"center", center}}},
           {"score", {}}},
          ""};
}

// One row a position.
cv::Mat rows_of(const Array& array) {
  cv::Mat rows;
  mat_of(array).reshape(1, array.height() * array.width()).convertTo(rows, CV_64F, 1 / white_of(array.type()));
  return rows;
}

Record answer(const Model& model, const Image& image) { return model.run({.images = {image}}).at(0); }
cv::Mat output(const Model& model, const Image& image, const char* name) {
  return rows_of(answer(model, image).array(name));
}
double gap(const cv::Mat& a, const cv::Mat& b) { return cv::norm(a, b, cv::NORM_INF); }

// The vectors that one position's filter learns from.
cv::Mat vectors_at(const Images& images, int position, bool shared) {
  cv::Mat vectors;
  for (const Image& image : images)
    vectors.push_back(shared ? rows_of(image.pixels) : rows_of(image.pixels).row(position));
  return vectors;
}

// The scatter about the mean, and the mean.
std::pair<cv::Mat, cv::Mat> scatter_of(const cv::Mat& vectors) {
  cv::Mat scatter;
  cv::Mat mean;
  cv::calcCovarMatrix(vectors, scatter, mean, cv::COVAR_NORMAL | cv::COVAR_ROWS);
  return {scatter, mean};
}

double mean_variance(const Images& images, bool shared) {
  double total = 0;
  for (int position = 0; position < positions; ++position) {
    const cv::Mat vectors = vectors_at(images, position, shared);
    total += cv::trace(scatter_of(vectors).first)[0] / vectors.rows;
  }
  return total / (3 * positions);
}

// √(x · λ (C + λI)⁻¹ x) at each position, with C = scatter / (its count + `uncounted`).
cv::Mat mahalanobis_map(const Images& images, const Image& probe, bool shared, double lambda, int uncounted = 0) {
  cv::Mat map;
  for (int position = 0; position < positions; ++position) {
    const cv::Mat vectors = vectors_at(images, position, shared);
    const auto [scatter, mean] = scatter_of(vectors);
    const cv::Mat inverse = (scatter / (vectors.rows + uncounted) + lambda * cv::Mat::eye(3, 3, CV_64F)).inv();
    map.push_back(std::sqrt(lambda) * cv::Mahalanobis(rows_of(probe.pixels).row(position), mean, inverse));
  }
  return map;
}

TEST(WholeImage, IsKohonensFilterEvenWithDuplicates) {
  Images stored;
  cv::Mat keys;
  for (const unsigned seed : {1, 2, 3, 4, 2}) {
    stored.push_back(random_image(height, width, seed));
    keys.push_back(cv::Mat(rows_of(stored.back().pixels).t()));
  }
  const Model model = Model::train(Pipeline::find("novelty"), {.images = stored});
  const Image probe = random_image(height, width, 9);
  const cv::Mat key = rows_of(probe.pixels);
  const cv::Mat inverse = keys.inv(cv::DECOMP_SVD);
  const cv::Mat expected = key - inverse * (keys * key);

  const cv::Mat novelty = output(model, probe, "novelty");
  EXPECT_LT(gap(novelty, expected), 1e-5);
  EXPECT_LT(gap(output(model, probe, "map"), cv::abs(expected)), 1e-5);
  EXPECT_NEAR(novelty.dot(key - novelty), 0, 1e-4);
  EXPECT_NEAR(answer(model, probe).number("score").value_or(0), cv::norm(expected) / std::sqrt(positions), 1e-5);
  for (const Image& image : stored) EXPECT_LT(cv::norm(output(model, image, "map"), cv::NORM_INF), 1e-5);
}

TEST(LocalFilters, GiveTheRegularisedMahalanobisDistance) {
  const Images stored = noise(9, 1);
  const Image probe = noise(1, 50)[0];
  for (const bool shared : {false, true}) {
    const Model model = Model::train(memory(shared ? "shared" : "position", 0.3), {.images = stored});
    const cv::Mat expected = mahalanobis_map(stored, probe, shared, 0.3 * mean_variance(stored, shared));
    EXPECT_LT(gap(output(model, probe, "map"), expected), 1e-5) << shared;
  }
}

TEST(LocalFilters, ProjectHardWithoutARidge) {
  const Images stored = noise(2, 1);
  const Image probe = noise(1, 50)[0];
  const Model model = Model::train(memory("position", 0, false), {.images = stored});
  const cv::Mat novelty = output(model, probe, "novelty");
  for (int position = 0; position < positions; ++position) {
    const cv::Mat keys = vectors_at(stored, position, false);
    const cv::Mat key = rows_of(probe.pixels).row(position);
    EXPECT_LT(gap(novelty.row(position), key - key * keys.inv(cv::DECOMP_SVD) * keys), 1e-4);
  }
  EXPECT_LT(cv::norm(output(model, stored[1], "map"), cv::NORM_INF), 1e-5);
}

TEST(LocalFilters, RemoveOnlyTheLeadingDirectionsWithARank) {
  const Images stored = noise(4, 1);
  const Image probe = noise(1, 50)[0];
  const Model model = Model::train(memory("shared", 0).set("novelty.rank", 2.0), {.images = stored});
  const cv::PCA pca(vectors_at(stored, 0, true), cv::noArray(), cv::PCA::DATA_AS_ROW, 2);
  const cv::Mat key = rows_of(probe.pixels);
  EXPECT_LT(gap(output(model, probe, "novelty"), key - pca.backProject(pca.project(key))), 1e-5);
}

// The k-th largest of n held-out scores is the threshold for a false-alarm rate of k / (n + 1).
TEST(Threshold, ComesFromImagesAnsweredWithoutThemselves) {
  const Images stored = noise(9, 1);
  for (const bool shared : {false, true}) {
    const double lambda = 0.3 * mean_variance(stored, shared);
    std::vector<double> scores;
    for (std::size_t i = 0; i < stored.size(); ++i) {
      Images others = stored;
      others.erase(others.begin() + static_cast<Index>(i));
      // The closed form for single positions keeps the ridge on the scatter as it was.
      scores.push_back(cv::norm(mahalanobis_map(others, stored[i], shared, lambda, shared ? 0 : 1), cv::NORM_INF));
    }
    std::ranges::sort(scores, std::greater<>());
    Model model = Model::train(memory(shared ? "shared" : "position", 0.3), {.images = stored});
    for (const int k : {1, 2, 5}) {
      model.set("score.false_alarms", k / 10.0);
      EXPECT_NEAR(answer(model, stored[0]).number("threshold").value_or(0), scores[k - 1], 1e-4) << shared << k;
    }
  }
}

TEST(Threshold, FlagsTheShareOfGoodImagesThatWasAskedFor) {
  const Images fresh = noise(1500, 10'000);
  for (const char* form : {"position", "shared", "zones"}) {
    const Model model = Model::train(memory(form, 0.3).set("false_alarms", 0.1), {.images = noise(400, 1)});
    const auto flagged = std::ranges::count_if(model.run({.images = fresh}),
                                               [](const Record& record) { return record.flag("anomalous") == true; });
    EXPECT_NEAR(static_cast<double>(flagged), 150, 60) << form;
  }
}

TEST(LocalFilters, LearnNothingFromMissingPositions) {
  std::vector<std::uint8_t> hidden(positions);
  hidden[10] = 255;
  const Images others = noise(5, 1);
  Images stored = others;
  stored.push_back(noise(1, 30)[0]);
  stored.back().mask = {hidden.data(), Type::u8, {height, width, 1}};
  const Image probe = noise(1, 50)[0];

  // A ridge this large leaves the distance from the mean.
  const Model model = Model::train(memory("position", 1e7), {.images = stored});
  const cv::Mat map = output(model, probe, "map");
  const cv::Mat key = rows_of(probe.pixels);
  EXPECT_NEAR(map.at<double>(10), cv::norm(key.row(10), scatter_of(vectors_at(others, 10, false)).second), 1e-4);
  EXPECT_NEAR(map.at<double>(11), cv::norm(key.row(11), scatter_of(vectors_at(stored, 11, false)).second), 1e-4);
  EXPECT_EQ(output(model, stored.back(), "map").at<double>(10), 0);
}

}  // namespace
}  // namespace engram::test
