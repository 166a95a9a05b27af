// A writer turns results into files. It is a struct with:
//
//   static constexpr engram::About about;
//   void describe(engram::Schema&);
//   void prepare(engram::Destination);                       optional: the run begins
//   void write(engram::Samples, engram::Destination) const;  the samples of one input, on many threads at once
//   void collect(engram::Samples, engram::Destination);      optional: the same, in input order on one thread
//   void finish(engram::Destination);                        optional: the run is over
//
// An input whose samples were all dropped (a photo with no face) comes as one sample with `dropped` and no results.
// In `collect` each sample also has its `record` as JSON text, and failed inputs come too, with `error`.
#pragma once

#include <engram/sdk/export.hpp>

namespace engram {

class Destination : public Call {
 public:
  using Call::Call;

  // Where to write: OUT/output[/group]/NAME.extension. The folder exists, the path is no input and no other output,
  // and it is listed in the record's `files`.
  std::string path(const Sample& sample, const char* output, const char* extension, const char* group = "") const {
    const char* path = nullptr;
    detail::check(detail::host->output_path(call(), sample.raw(), output, group, extension, &path));
    return path;
  }
  // One file for all the samples of an input.
  std::string path(Samples samples, const char* output, const char* extension) const {
    std::string shared = path(samples.front(), output, extension);
    for (const Sample& sample : samples.subspan(1)) sample.put_text((std::string("files.") + output).c_str(), shared);
    return shared;
  }
  // In `finish`: the run's figures as JSON.
  std::string_view summary() const { return report().find("summary").text(); }
};

namespace detail {

template <class P>
engram_plugin writer_table() {
  engram_plugin table = common_table<P, Destination>(ENGRAM_KIND_WRITER);
  table.write = [](const void* self, const engram_call* call, engram_store* const* samples, Index count) {
    return on<P>(self, [&](const P& plugin) { plugin.write(samples_of(samples, count), Destination(call)); });
  };
  if constexpr (requires { &P::collect; }) {
    table.collect = [](void* self, const engram_call* call, engram_store* const* samples, Index count) {
      return on<P>(self, [&](P& plugin) { plugin.collect(samples_of(samples, count), Destination(call)); });
    };
  }
  if constexpr (requires { &P::finish; }) {
    table.conclude = [](void* self, const engram_call* call) {
      return on<P>(self, [&](P& plugin) { plugin.finish(Destination(call)); });
    };
  }
  return table;
}

}  // namespace detail
}  // namespace engram

#define ENGRAM_WRITER(Plugin) ENGRAM_EXPORT(engram::detail::writer_table<Plugin>())
