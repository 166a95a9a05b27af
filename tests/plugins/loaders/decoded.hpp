#pragma once

#include "inputs/loaders.hpp"
#include "support/support.hpp"

namespace engram::test {

// Every image of a file, as the host gets it from the loader that it picks.
inline std::vector<host::Store> decode(const std::string& path) {
  const auto file = host::Loaders().open(path, true);
  std::vector<host::Store> samples(file->count());
  for (Index i = 0; i < file->count(); ++i) file->read(i, samples[i]);
  return samples;
}

}  // namespace engram::test
