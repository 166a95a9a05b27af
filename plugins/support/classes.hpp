// From a classifier's scores to a record's `nearest`, `label`, `confidence` and runners-up.
// Scores are on the scale of one-hot tags: ideally 1 for the right class and 0 for the others.
#pragma once

#include <engram/memory.hpp>

#include <algorithm>
#include <bit>
#include <numeric>

namespace engram::support {

inline std::span<const std::int32_t> checked_labels(std::span<const std::int32_t> labels) {
  if (std::ranges::any_of(labels, [](std::int32_t label) { return label < 0; })) {
    throw Error("a training image has no label. Put the images in one folder per class");
  }
  return labels;
}

inline Matrix one_hot(std::span<const std::int32_t> labels, Index classes) {
  Matrix tags = Matrix::Zero(std::ssize(labels), classes);
  Index row = 0;
  for (const std::int32_t label : checked_labels(labels)) tags(row++, label) = 1;
  return tags;
}

// Row c is the number c in binary, as -1 and +1: 6 outputs name 64 classes. Responses are one_hot(...) * name_codes.
inline Matrix name_codes(Index classes) {
  const auto bits = static_cast<Index>(std::bit_width(static_cast<std::uint64_t>(std::max<Index>(classes - 1, 1))));
  return Matrix::NullaryExpr(classes, bits, [](Index c, Index bit) { return ((c >> bit) & 1) != 0 ? 1.0 : -1.0; });
}

// 1 for the code that was recalled, and 1 less for each bit that differs.
inline Matrix scores_of_codes(const Matrix& recalled, Index classes) {
  const Matrix codes = name_codes(classes);
  return (product(recalled, View(codes).t()).array() - static_cast<double>(codes.cols())) / 2 + 1;
}

// The chance of each class, given that the image belongs to one of them. For least-squares scores, the odds between
// two classes grow about e-fold with each tenth of a tag between them.
inline Matrix class_probabilities(const Matrix& scores) {
  const Matrix odds = (10 * (scores.colwise() - scores.rowwise().maxCoeff())).array().exp();
  return odds.array().colwise() / odds.rowwise().sum().array();
}

// A member of each memory that classifies.
struct Verdict {
  int top = 0;
  double threshold = 0;

  void describe_options(Schema& schema) {
    schema.option("top", top, "How many of the best labels to list").at_least(0).adjustable();
    schema.option("threshold", threshold, "Confidence below which the label is null").between(0, 1).adjustable();
  }

  void describe_fields(Schema& schema) const {
    schema.field("nearest", "The best-matching label; null if the memory has no answer");
    schema.field("label", "The nearest label, or null for a stranger");
    schema.field("confidence", "From 0 to 1; higher is surer");
    if (top > 0) schema.field("top", "The best labels in order, each with its confidence");
  }

  void write(const Matrix& scores, const Outputs& out) const { write(scores, class_probabilities(scores), out); }

  void write(const Matrix& scores, const Matrix& confidences, const Outputs& out) const {
    const Index listed = std::min<Index>(top, scores.cols());
    const auto nearest = out.labels("nearest");
    const auto label = out.labels("label");
    const auto confidence = out.values<float>("confidence");
    const auto top_label = top > 0 ? out.labels("top.label", {listed}) : std::span<std::int32_t>();
    const auto top_confidence = top > 0 ? out.values<float>("top.confidence", {listed}) : std::span<float>();

    std::vector<std::int32_t> order(scores.cols());
    for (Index i = 0; i < scores.rows(); ++i) {
      const auto row = scores.row(i);
      std::iota(order.begin(), order.end(), 0);
      std::ranges::partial_sort(order, order.begin() + std::max<Index>(listed, 1), {},
                                [&](std::int32_t c) { return std::pair(-row(c), c); });
      const bool silent = scores.cols() > 1 ? row.maxCoeff() - row.minCoeff() < 1e-12 : row.isZero();
      nearest[i] = silent ? -1 : order[0];
      confidence[i] = silent ? 0 : static_cast<float>(confidences(i, order[0]));
      label[i] = confidence[i] >= threshold ? nearest[i] : -1;
      for (Index k = 0; k < listed; ++k) {
        top_label[i * listed + k] = order[k];
        top_confidence[i * listed + k] = static_cast<float>(confidences(i, order[k]));
      }
    }
  }
};

}  // namespace engram::support
