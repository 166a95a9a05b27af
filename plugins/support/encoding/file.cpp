#include "support/encoding.hpp"
#include "support/encoding/checks.hpp"

#include <cerrno>
#include <cstdio>

namespace engram {

void write_file(const std::string& path, std::string_view contents) {
  std::FILE* file = std::fopen(path.c_str(), "wbe");
  if (file == nullptr) refuse_write(path, errno);
  const bool written = contents.empty() || std::fwrite(contents.data(), contents.size(), 1, file) == 1;
  const int write_error = errno;
  if (std::fclose(file) != 0) abandon_write(path, errno);
  if (!written) abandon_write(path, write_error);
}

}  // namespace engram
