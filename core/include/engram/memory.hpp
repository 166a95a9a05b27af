// A memory learns from batches of patterns and answers batches. It is a struct with:
//
//   static constexpr engram::About about;
//   void describe(engram::Schema&);
//   void train(engram::Batch all, engram::StateWriter);                  the whole set at once, and/or:
//   void accumulate(engram::Batch, double weight, engram::StateWriter);  a stream; weight is 1, or -1 to forget
//   void finish(engram::Batch sample, engram::StateWriter);              return true to have another pass
//   engram::Plan plan(engram::Batch first);                              optional: chooses between the two
//   void prepare(engram::State);                                         optional: derive what apply needs
//   void apply(engram::Batch, engram::State, engram::Outputs) const;     on many threads at once
//   void explain(engram::State, engram::Store pictures) const;           optional, for `engram info`
//
// `add` and `forget` come free. If the plan keeps the patterns, the host edits them and calls `train` again on an empty
// state. Otherwise it calls `accumulate` on the old state, then `finish` with an empty sample.
// `explain` puts batches of pictures (count x height x width x 1 or 3, from 0 to 1; stretched if they go beyond), and
// M as `matrix` if it is small.
#pragma once

#include <engram/numerics.hpp>
#include <engram/sdk/export.hpp>

#include <limits>

namespace engram {

// `key` and the declared inputs, stacked. An optional input is absent if no sample has it, and zero where one lacks it.
// Keys are u8 or f32, and the host has checked their shape against the training set's.
class Batch : public Store {
 public:
  using Store::Store;

  Index size() const { return find("key").rows(); }
  Array keys() const { return get("key"); }
  // In `plan`: about how many patterns the whole set has.
  Index expected_size() const { return get("expected").values<Index>()[0]; }
  // A copy, with white as 1.
  template <class T = float>
  MatrixOf<T> matrix(const char* name = "key") const {
    return matrix_of<T>(get(name));
  }

  // These three exist for training patterns only. Patterns made from one image are adjacent and share its `source`.
  std::span<const std::int32_t> labels() const { return get("label").values<std::int32_t>(); }
  std::span<const std::int32_t> sources() const { return get("source").values<std::int32_t>(); }
  // A hash of the source's pixels: the same whatever the order of the inputs.
  // Held-out batches ask about each distinct picture once, and `copies` (i32) says how many the model holds.
  std::span<const Index> ids() const { return get("id").values<Index>(); }
};

class State : public Call {
 public:
  using Call::Call;

  template <class T = float>
  ConstMapOf<T> matrix(const char* name) const {
    return map_of<T>(get(name));
  }
  template <class T = float>
  Eigen::Map<const RowOf<T>> row(const char* name) const {
    const Array array = get(name);
    return {array.values<T>().data(), array.size()};
  }
  // The training set, if the plan kept it; otherwise empty.
  Batch patterns() const { return Batch(call()->patterns); }
};

class StateWriter : public State {
 public:
  using State::put;
  using State::State;

  // Any Eigen matrix or expression.
  template <class Expression, class Scalar = typename Expression::Scalar>
  void put(const char* name, const Expression& value) const {
    put_matrix<Scalar>(name, value.rows(), value.cols()) = value;
  }
  template <class T = double>
  MapOf<T> put_matrix(const char* name, Index rows, Index cols) const {
    return {put<T>(name, {rows, cols}).data(), rows, cols};
  }
  // A running sum, zero at first. An array whose name starts with "class_" has one row per label: the host adds,
  // orders and removes its rows as labels come and go. In `train` and `finish` labels are sorted and none is empty.
  template <class T = double>
  MapOf<T> sums(const char* name, Index rows, Index cols) const {
    return {edit<T>(name, {rows, cols}).data(), rows, cols};
  }
  // In `train` for add or forget: the old state, and `rows` (i64), each pattern's old row or -1. Otherwise empty.
  Store previous() const { return Store(call()->previous); }
};

// The host hands row i of each output to sample i. Outputs start as zeros.
class Outputs : public Store {
 public:
  Outputs(engram_store* raw, Batch batch) : Store(raw), keys_(batch.keys().shape()) {}

  // One f32 pattern a row, of the key's shape unless another is given.
  MapOf<float> pattern(const char* name) const { return pattern(name, keys_.item()); }
  MapOf<float> pattern(const char* name, const Shape& shape) const {
    return {values<float>(name, shape).data(), keys_[0], shape.count()};
  }
  template <class T>
  std::span<T> values(const char* name, const Shape& each = {}, Type type = type_of<T>()) const {
    return put<T>(name, each.times(keys_[0]), type);
  }
  // Indices that the record shows as label names or as training images' paths; -1 is null.
  std::span<std::int32_t> labels(const char* name, const Shape& each = {}) const {
    return values<std::int32_t>(name, each, Type::label);
  }
  std::span<std::int32_t> sources(const char* name, const Shape& each = {}) const {
    return values<std::int32_t>(name, each, Type::source);
  }

 private:
  Shape keys_;
};

struct Plan {
  static constexpr Index everything = std::numeric_limits<Index>::max();

  Index gather = everything;  // sets of up to this many patterns go to `train`; larger ones stream
  bool keep = false;          // keep a gathered set in the model
  Index sample = 1000;        // the most patterns in the random sample for `finish` and for held-out answers
};

namespace detail {

template <class P>
void bind_streaming(engram_plugin& table) {
  table.accumulate = [](void* self, const engram_call* call, engram_store* batch, double weight) {
    return on<P>(self, [&](P& memory) { memory.accumulate(Batch(batch), weight, StateWriter(call)); });
  };
  table.finish = [](void* self, const engram_call* call, engram_store* sample, std::int32_t* another_pass) {
    return on<P>(self, [&](P& memory) {
      const auto finish = [&] { return memory.finish(Batch(sample), StateWriter(call)); };
      if constexpr (std::is_void_v<decltype(finish())>)
        finish();
      else
        *another_pass = finish();
    });
  };
}

template <class P>
engram_plugin memory_table() {
  engram_plugin table = common_table<P, State>(ENGRAM_KIND_MEMORY);
  if constexpr (requires { &P::plan; }) {
    table.plan = [](void* self, engram_store* first, engram_plan* raw) {
      return on<P>(self, [&](P& memory) {
        const Plan plan = memory.plan(Batch(first));
        *raw = {raw->size, plan.keep, plan.gather, plan.sample};
      });
    };
  }
  if constexpr (requires { &P::train; }) {
    table.train = [](void* self, const engram_call* call, engram_store* all) {
      return on<P>(self, [&](P& memory) { memory.train(Batch(all), StateWriter(call)); });
    };
  }
  if constexpr (requires { &P::accumulate; }) bind_streaming<P>(table);
  table.apply = [](const void* self, const engram_call* call, engram_store* batch, engram_store* outputs) {
    return on<P>(self,
                 [&](const P& memory) { memory.apply(Batch(batch), State(call), Outputs(outputs, Batch(batch))); });
  };
  if constexpr (requires { &P::explain; }) {
    table.explain = [](const void* self, const engram_call* call, engram_store* pictures) {
      return on<P>(self, [&](const P& memory) { memory.explain(State(call), Store(pictures)); });
    };
  }
  return table;
}

}  // namespace detail
}  // namespace engram

#define ENGRAM_MEMORY(Plugin) ENGRAM_EXPORT(engram::detail::memory_table<Plugin>())
