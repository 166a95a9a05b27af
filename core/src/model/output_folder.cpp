#include "model/output_folder.hpp"

#include "system/text.hpp"
#include "system/unicode.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

namespace engram::host {
namespace {

std::string real_folder(const fs::path& folder) {
  std::error_code unreadable;
  return fs::weakly_canonical(fs::absolute(folder), unreadable) / "";
}

// A label as one plain component of a path.
std::string folder_name_for(const std::string& group) {
  std::string name;
  for (const char letter : printable(group)) name += letter == '/' ? "%2F" : std::string(1, letter);
  return name.starts_with('.') ? "%2E" + name.substr(1) : name;
}

}  // namespace

OutputFolder::OutputFolder(const std::string& folder) : root_(folder) {
  std::error_code failure;
  fs::create_directories(root_, failure);
  if (failure)
    throw Error(fmt::format("{}: cannot make the output folder: {}.", folder, lower_case(failure.message())));
}

void OutputFolder::avoid(const Listing& listing) {
  for (const std::string& folder : listing.folders()) input_folders_.insert(real_folder(folder));
  if (const fs::path mask = listing.inputs().mask; !mask.empty()) {
    input_folders_.insert(real_folder(fs::is_directory(mask) ? mask : fs::absolute(mask).parent_path()));
  }
  folders_.clear();
}

void OutputFolder::name(Item& item) {
  std::string stem = fs::path(item.source.name).replace_extension();
  if (item.source.index) stem += fmt::format("-{:04}", *item.source.index);
  // Letter case is ignored, as some file systems ignore it.
  const auto key = [](const std::string& name) {
    const std::string plain = folded(name);
    return hash_of(plain.data(), std::ssize(plain));
  };
  for (Store& sample : item.samples) {
    std::string name = stem;
    while (!taken_names_.insert(key(name)).second) name = fmt::format("{}-{}", stem, ++repeats_[key(stem)] + 1);
    sample.set_text("output_name", name);
  }
}

// OUT/output, or OUT/output-2 and so on if that holds inputs, or files that Engram did not write.
fs::path OutputFolder::folder_for(const std::string& output) {
  const std::scoped_lock lock(mutex_);
  fs::path& chosen = folders_[output];
  for (int attempt = 1; chosen.empty(); ++attempt) {
    const fs::path folder = root_ / (attempt == 1 ? output : fmt::format("{}-{}", output, attempt));
    const bool ours =
        !fs::exists(folder) || fs::exists(folder / output_marker) || (fs::is_directory(folder) && fs::is_empty(folder));
    const std::string real = real_folder(folder);
    const auto input = input_folders_.lower_bound(real);
    if (!ours || (input != input_folders_.end() && input->starts_with(real))) continue;
    fs::create_directories(folder);
    std::ofstream(folder / output_marker)
        << "Engram wrote this folder, and passes over it when it searches for inputs.\n";
    chosen = folder;
  }
  return chosen;
}

std::string OutputFolder::path(const Store& sample, const std::string& output, const std::string& group,
                               const std::string& extension) {
  fs::path path = folder_for(folder_name_for(output));
  if (!group.empty()) path /= folder_name_for(group);
  path /= sample.find("output_name").text();
  if (!extension.empty()) path += extension.starts_with('.') ? extension : "." + extension;
  fs::create_directories(path.parent_path());
  // An old output goes first, so that a link left in its place is not written through.
  fs::remove(path);
  return path;
}

}  // namespace engram::host
