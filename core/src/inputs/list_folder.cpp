#include "inputs/list_folder.hpp"

#include "system/files.hpp"
#include "system/unicode.hpp"

#include <algorithm>

namespace engram::host {

std::string ListFolder::path_of(const std::string& cell) const {
  const auto start_of = [&](const std::string& path) { return path.starts_with('/') ? "" : path_; };
  std::error_code absent;
  if (std::string exact = start_of(cell) + cell; fs::exists(exact, absent)) return exact;
  std::string slashed = cell;
  std::ranges::replace(slashed, '\\', '/');
  std::string typed = start_of(slashed) + slashed;
  if (absent == std::errc::filename_too_long || (slashed != cell && fs::exists(typed, absent))) return typed;

  fs::path found = start_of(slashed);
  for (const fs::path& name : fs::path(slashed)) {
    if (fs::exists(found / name, absent)) {
      found /= name;
      continue;
    }
    const Names& names = names_in(found);
    const auto alike = names.find(folded(name.native()));
    if (alike == names.end() || alike->second.empty()) return typed;
    found /= alike->second;
  }
  return found;
}

const ListFolder::Names& ListFolder::names_in(const std::string& folder) const {
  std::error_code unreadable;
  const auto [known, is_new] = folders_.try_emplace(fs::canonical(folder.empty() ? "." : folder, unreadable));
  if (!is_new) return known->second;
  for (fs::directory_iterator entry(known->first, unreadable), end; entry != end; entry.increment(unreadable)) {
    const std::string name = entry->path().filename();
    const auto [held, fresh] = known->second.emplace(folded(name), name);
    if (!fresh) held->second.clear();
  }
  return known->second;
}

}  // namespace engram::host
