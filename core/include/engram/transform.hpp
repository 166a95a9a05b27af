// A transform changes one sample, before or after the memory. It is a struct with:
//
//   static constexpr engram::About about;
//   void describe(engram::Schema&);                        optional
//   void learn(engram::Samples, engram::Call);             optional: resolve options, put state
//   void prepare(engram::Call);                            optional: load or derive what apply needs
//   void apply(engram::Sample, engram::Call) const;        on many threads at once
//
// Before the memory, `learn` sees the first few training samples, once; `add` and `forget` leave the result alone.
// After the memory, it sees the memory's held-out answers to a random sample of the training set. Those samples have
// the declared inputs but no `image`, and earlier stages after the memory are applied to them too. It learns again on
// `add` and `forget` if the model keeps its patterns.
#pragma once

#include <engram/sdk/export.hpp>

namespace engram::detail {

template <class P>
engram_plugin transform_table() {
  engram_plugin table = common_table<P, Call>(ENGRAM_KIND_TRANSFORM);
  if constexpr (requires { &P::learn; }) {
    table.learn = [](void* self, const engram_call* call, engram_store* const* samples, Index count) {
      return on<P>(self, [&](P& plugin) { plugin.learn(samples_of(samples, count), Call(call)); });
    };
  }
  table.transform = [](const void* self, const engram_call* call, engram_store* sample) {
    return on<P>(self, [&](const P& plugin) { plugin.apply(Sample(sample), Call(call)); });
  };
  return table;
}

}  // namespace engram::detail

#define ENGRAM_TRANSFORM(Plugin) ENGRAM_EXPORT(engram::detail::transform_table<Plugin>())
