// Reading, locking and replacing files. Errors give the reason; the caller adds the file's name.
#pragma once

#include <engram/array.hpp>

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace engram::host {

namespace fs = std::filesystem;

// Runs `function`, and puts `subject` in front of any error.
template <class Function>
decltype(auto) about(const std::string& subject, const Function& function) {
  try {
    return function();
  } catch (const std::runtime_error& error) {
    throw Error(subject + ": " + error.what());
  }
}

struct Bytes {
  std::string_view text;
  std::shared_ptr<const void> owner;
};

// A regular file's contents, mapped if large.
Bytes read_file(const std::string& path, Index most_bytes);

// Whatever happens to the process or the disk, `path` holds either its old contents or all of `parts`.
void replace_file(const std::string& path, std::span<const std::string_view> parts);

// Waits until no other process is changing the file, if it exists, and keeps them out while the result lives.
std::shared_ptr<void> lock_file(const std::string& path);

// The folder with bin/, lib/ and share/, found from this library's own place.
const fs::path& install_prefix();
const fs::path& data_folder();

}  // namespace engram::host
