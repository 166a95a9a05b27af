// What the four kinds of plugin share on their way across the C boundary.
#pragma once

#include <engram/sdk/call.hpp>
#include <engram/sdk/sample.hpp>
#include <engram/sdk/schema.hpp>

namespace engram {

struct About {
  const char* name;  // also the library's file name
  const char* summary;
};

namespace detail {

// Runs function(plugin) for the instance behind `self`.
template <class P, class Self, class Function>
engram_status on(Self* self, const Function& function) noexcept {
  return guarded([&] { function(*static_cast<std::conditional_t<std::is_const_v<Self>, const P, P>*>(self)); });
}

inline std::vector<Sample> samples_of(engram_store* const* stores, Index count) {
  std::vector<Sample> samples;
  samples.reserve(count);
  for (Index i = 0; i < count; ++i) samples.emplace_back(stores[i]);
  return samples;
}

template <class P, class Surroundings>
engram_plugin common_table(std::int32_t kind) {
  engram_plugin table{};
  table.size = sizeof table;
  table.abi_version = ENGRAM_ABI_VERSION;
  table.kind = kind;
  table.name = P::about.name;
  table.summary = P::about.summary;
  table.create = [](void** self) { return guarded([&] { *self = new P(); }); };
  table.destroy = [](void* self) { delete static_cast<P*>(self); };
  if constexpr (requires { &P::describe; }) {
    table.describe = [](void* self, engram_schema* raw) {
      Schema schema(raw);
      return on<P>(self, [&](P& plugin) { plugin.describe(schema); });
    };
  }
  if constexpr (requires { &P::prepare; }) {
    table.prepare = [](void* self, const engram_call* call) {
      return on<P>(self, [&](P& plugin) { plugin.prepare(Surroundings(call)); });
    };
  }
  return table;
}

}  // namespace detail
}  // namespace engram

#define ENGRAM_EXPORT(make_table)                                                \
  extern "C" const engram_plugin* engram_plugin_entry(const engram_host* host) { \
    engram::detail::host = host;                                                 \
    static const engram_plugin table = (make_table);                             \
    return &table;                                                               \
  }
