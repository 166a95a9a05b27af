#include "support/support.hpp"

#include <Eigen/SVD>

namespace engram::test {
namespace {

using Eigen::MatrixXd;

constexpr int height = 4;
constexpr int width = 5;
constexpr int entries = height * width;

// Keys are columns, as in the equations.
MatrixXd columns_of(const std::vector<Image>& images) {
  MatrixXd columns(images.front().pixels.size(), images.size());
  for (Index i = 0; i < columns.cols(); ++i) images[i].pixels.copy_to(columns.col(i).data());
  return columns;
}

std::vector<Image> random_images(int count, unsigned seed) {
  std::vector<Image> images;
  images.reserve(count);
  for (int i = 0; i < count; ++i) images.push_back(random_image(height, width, seed + i, i % 2 == 0 ? "even" : "odd"));
  return images;
}

// `count` images that span `rank` dimensions: copies of the first `rank`, and sums of two of them.
std::vector<Image> images_of_rank(int count, int rank) {
  const std::vector<Image> basis = random_images(rank, 1);
  std::vector<Image> images;
  for (int i = 0; i < count; ++i) {
    std::array<std::uint8_t, entries> pixels{};
    for (int at = 0; at < entries; ++at) {
      const auto half = [&](int row) { return basis[row % rank].pixels.values<std::uint8_t>()[at] / 2; };
      pixels[at] = half(i) + (i < 2 * rank ? 0 : half(i + i / rank));
    }
    images.push_back(image_of({pixels.data(), Type::u8, {height, width, 1}}));
  }
  return images;
}

MatrixXd recall(const Model& model, const std::vector<Image>& keys) {
  MatrixXd recalls(keys.front().pixels.size(), keys.size());
  Index column = 0;
  for (const Record& record : model.run({.images = keys})) {
    EXPECT_EQ(record.text("error"), std::nullopt);
    record.array("recollection").copy_to(recalls.col(column++).data());
  }
  return recalls;
}

double largest(const MatrixXd& matrix) { return matrix.cwiseAbs().maxCoeff(); }

struct Rule {
  double ridge = 0;
  int rank = 0;
  bool center = false;

  Model train(const std::vector<Image>& images) const {
    Pipeline pipeline = Pipeline::find("projection");
    pipeline.set("ridge", ridge).set("rank", static_cast<double>(rank)).set("center", center);
    return Model::train(pipeline, {.images = images});
  }

  // By the singular value decomposition, from the first `known` entries of each key.
  MatrixXd expected(const MatrixXd& stored, const MatrixXd& keys, Index known = entries) const {
    const Eigen::VectorXd origin = stored.rowwise().mean() * (center ? 1 : 0);
    const MatrixXd a = stored.colwise() - origin;
    const Eigen::JacobiSVD<MatrixXd, Eigen::NoQRPreconditioner> svd(squared_up(a.topRows(known)),
                                                                    Eigen::ComputeFullU | Eigen::ComputeFullV);
    MatrixXd inverse = MatrixXd::Zero(a.cols(), known);
    for (Index i = 0; i < svd.singularValues().size() && (rank == 0 || i < rank); ++i) {
      const double s = svd.singularValues()(i);
      if (s > 1e-9)
        inverse +=
            s / (s * s + ridge) * svd.matrixV().col(i).head(a.cols()) * svd.matrixU().col(i).head(known).transpose();
    }
    const MatrixXd about_origin = keys.colwise() - origin;
    return MatrixXd(a * inverse * about_origin.topRows(known)).colwise() + origin;
  }

  static MatrixXd squared_up(const MatrixXd& matrix) {
    const Index side = std::max(matrix.rows(), matrix.cols());
    MatrixXd square = MatrixXd::Zero(side, side);
    square.topLeftCorner(matrix.rows(), matrix.cols()) = matrix;
    return square;
  }
};

constexpr std::array<Rule, 6> rules{{{},
                                     {.ridge = 0.3},
                                     {.rank = 3},
                                     {.center = true},
                                     {.ridge = 0.3, .center = true},
                                     {.ridge = 0.3, .rank = 3, .center = true}}};
// Count and rank: independent and dependent sets in the dual form, then in the primal form.
constexpr std::array<std::pair<int, int>, 5> sets{{{1, 1}, {8, 8}, {16, 5}, {40, 40}, {40, 7}}};

TEST(Autoassociator, EveryRuleMatchesTheSingularValueDecomposition) {
  const std::vector<Image> keys = random_images(3, 900);
  for (const auto& [count, rank] : sets) {
    const std::vector<Image> stored = images_of_rank(count, rank);
    for (const Rule& rule : rules) {
      SCOPED_TRACE(testing::Message() << count << " of rank " << rank << ", rule " << &rule - rules.data());
      EXPECT_LT(largest(recall(rule.train(stored), keys) - rule.expected(columns_of(stored), columns_of(keys))), 1e-4);
    }
  }
}

TEST(Autoassociator, AMaskedKeyIsFittedOnItsKnownPixelsWhichStayAsTheyAre) {
  constexpr int known = 12;
  std::array<std::uint8_t, entries> mask{};
  std::fill(mask.begin() + known, mask.end(), 1);
  std::vector<Image> keys = random_images(3, 900);
  for (Image& key : keys) key.mask = Array(mask.data(), Type::u8, {height, width, 1});
  for (const auto& [count, rank] : sets) {
    const std::vector<Image> stored = images_of_rank(count, rank);
    for (const Rule& rule : rules) {
      SCOPED_TRACE(testing::Message() << count << " of rank " << rank << ", rule " << &rule - rules.data());
      const Model model = rule.train(stored);
      EXPECT_LT(largest(recall(model, keys) - rule.expected(columns_of(stored), columns_of(keys), known)), 1e-4);
      const Record record = model.run({.images = keys}).front();
      EXPECT_TRUE(std::ranges::equal(record.array("reconstruction").values<std::uint8_t>().first(known),
                                     keys[0].pixels.values<std::uint8_t>().first(known)));
    }
  }
}

TEST(Autoassociator, TheMatrixIsTheOrthogonalProjectorOnTheStoredPatterns) {
  for (const auto& [count, rank] : sets) {
    const std::vector<Image> stored = images_of_rank(count, rank);
    const Record drawn = Rule{}.train(stored).matrix();
    MatrixXd m(entries, entries);
    drawn.array("matrix").copy_to(m.data());
    EXPECT_LT(largest(m - m.transpose()), 1e-5);
    EXPECT_LT(largest(m * m - m), 1e-5);
    EXPECT_LT(largest(m * columns_of(stored) - columns_of(stored)), 1e-5);
    EXPECT_NEAR(m.trace(), std::min(rank, entries), 1e-4);
  }
}

TEST(Autoassociator, BlankAndIdenticalImagesGiveASoundRecall) {
  const std::array<std::uint8_t, entries> zeros{};
  const std::vector<Image> keys = random_images(1, 900);
  for (const int count : {3, 30}) {
    const std::vector<Image> blank(count, image_of({zeros.data(), Type::u8, {height, width, 1}}));
    EXPECT_EQ(largest(recall(Rule{}.train(blank), keys)), 0);
    const std::vector<Image> same(count, random_image(height, width, 5));
    EXPECT_LT(largest(recall(Rule{.center = true}.train(same), keys) - columns_of({same[0]})), 1e-5);
  }
}

TEST(Autoassociator, AddAndForgetEqualRetrainingAcrossTheTwoForms) {
  const std::vector<Image> all = random_images(30, 1);
  const std::vector<Image> keys = random_images(3, 900);
  std::vector<Image> odd;
  std::ranges::copy_if(all, std::back_inserter(odd), [](const Image& image) { return image.label == "odd"; });
  for (const Rule& rule : rules) {
    Model model = rule.train({all.begin(), all.begin() + 6});
    model.add({.images = {all.begin() + 6, all.end()}});
    EXPECT_LT(largest(recall(model, keys) - rule.expected(columns_of(all), columns_of(keys))), 1e-4);
    model.forget_labels({"even"});
    EXPECT_LT(largest(recall(model, keys) - rule.expected(columns_of(odd), columns_of(keys))), 1e-4);
  }
}

TEST(Autoassociator, DrawsItsMeanAndBasis) {
  const Scratch scratch;
  const std::vector<Image> stored = random_images(6, 1);
  const std::vector<std::string> paths = Rule{}.train(stored).draw(scratch / "pictures");
  const auto named = [&](const char* name) {
    return std::ranges::find_if(paths, [&](const fs::path& path) { return path.stem().string().starts_with(name); });
  };
  ASSERT_NE(named("mean"), paths.end());
  EXPECT_NE(named("basis"), paths.end());
  EXPECT_LT(largest(columns_of({load(*named("mean"))}) - columns_of(stored).rowwise().mean()), 0.51 / 255);
}

// The recall is a combination of the stored faces, so a residual orthogonal to them makes it the projection.
TEST(AutoassociatorOnData, StoredFacesComeBackAndResidualsAreOrthogonalToThem) {
  ENGRAM_NEEDS(data("orl"));
  const Model model = Model::train(Pipeline::find("projection"), {.paths = {data("orl/train")}});
  const std::vector stored{load(data("orl/train/s1/1.pgm")), load(data("orl/train/s27/4.pgm"))};
  const std::vector unseen{load(data("orl/test/s1/6.pgm")), load(data("orl/test/s40/9.pgm"))};
  EXPECT_LT(largest(recall(model, stored) - columns_of(stored)), 0.01 / 255);
  const MatrixXd residuals = columns_of(unseen) - recall(model, unseen);
  EXPECT_GT(residuals.norm(), 5);
  EXPECT_LT(largest(columns_of(stored).transpose() * residuals), 1e-2);
}

}  // namespace
}  // namespace engram::test
