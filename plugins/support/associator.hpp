// What `hebb`, `hopfield` and `lms` share: the choice of responses, missing entries, and showing the matrix M.
#pragma once

#include "support/classes.hpp"
#include "support/gaps.hpp"

namespace engram::support {

// 1 for each known entry of a key, and 0 for each missing one.
inline RowOf<double> known_of(const Batch& batch, Index row) {
  const auto gap = gap_of(batch, row);
  const Index channels = batch.keys().channels();
  return RowOf<double>::NullaryExpr(batch.keys().cols(),
                                    [&](Index entry) { return gap.empty() || gap[entry / channels] == 0 ? 1.0 : 0.0; });
}

// The keys, with 0 for each missing entry.
inline Matrix known_entries(const Batch& batch) {
  Matrix keys = batch.matrix<double>();
  if (!batch.has("missing")) return keys;
  for (Index row = 0; row < keys.rows(); ++row) keys.row(row).array() *= known_of(batch, row).array();
  return keys;
}

inline bool is_bipolar(const Batch& batch, const char* name = "key") {
  const Array patterns = batch.get(name);
  const bool gaps = batch.has("missing");
  const auto is_sign = [gaps](float entry) { return std::abs(entry) == 1 || (gaps && entry == 0); };
  return patterns.type() == Type::f32 && std::ranges::all_of(patterns.values<float>(), is_sign);
}

// Offers M, if it is small enough to read. `recall` multiplies each row of a matrix by M.
template <class Recall>
void put_matrix_of(const Recall& recall, Index key_entries, Index response_entries, const Store& pictures) {
  constexpr Index readable_entries = 1 << 20;
  if (key_entries * std::max(key_entries, response_entries) > readable_entries) return;
  const MatrixOf<float> matrix = recall(Matrix::Identity(key_entries, key_entries)).transpose().template cast<float>();
  pictures.put_copy("matrix", Array(matrix.data(), Type::f32, {matrix.rows(), matrix.cols()}));
}

// A member of a memory that can pair its keys with any kind of response.
struct Responses {
  std::string kind;
  Verdict verdict{};

  bool classifies() const { return kind == "tags" || kind == "codes"; }
  // The array of a batch that holds the responses, unless they are labels.
  const char* array() const { return kind == "key" ? "key" : "response"; }

  void describe(Schema& schema) {
    schema.option("response", kind, "What a key recalls: itself, a paired image, or its label as a tag or binary code")
        .one_of("key|image|tags|codes");
    verdict.describe_options(schema);
    schema.optional_input("missing", "Entries of the key that count as 0");
    if (kind == "image") schema.input("response", "The image to recall for each key, in training");
    if (classifies())
      verdict.describe_fields(schema);
    else
      schema.pattern("recollection", "The recalled pattern");
  }

  // Call with each training batch.
  void note_shape(const Batch& batch, const StateWriter& state) const {
    if (classifies()) return;
    if (!batch.has(array())) throw Error("there are no responses. Give a list that pairs each key with an image");
    const Shape shape = batch.get(array()).shape().item();
    std::ranges::copy(shape.sizes(), state.put<Index>("response_shape", {shape.rank()}).begin());
  }

  // From one column a class to the outputs that stand for the classes.
  Matrix coded(const Matrix& tags) const { return kind == "codes" ? product(tags, name_codes(tags.cols())) : tags; }

  void write(const Matrix& recalled, const State& state, const Outputs& out) const {
    if (kind == "tags")
      verdict.write(recalled, out);
    else if (kind == "codes")
      verdict.write(scores_of_codes(recalled, state.label_count()), out);
    else
      out.pattern("recollection", Shape(state.get("response_shape").values<Index>())) = recalled.cast<float>();
  }
};

}  // namespace engram::support
