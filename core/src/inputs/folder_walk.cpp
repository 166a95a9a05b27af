#include "inputs/folder_walk.hpp"

#include "inputs/listing.hpp"
#include "system/files.hpp"
#include "system/text.hpp"

#include <algorithm>
#include <set>

namespace engram::host {
namespace {

bool is_clutter(const fs::path& name) {
  constexpr std::array<std::string_view, 7> clutter{
      "thumbs.db", "desktop.ini", "__macosx", "@eadir", "$recycle.bin", "lost+found", "system volume information"};
  const std::string lower = lower_case(name.native());
  return lower.starts_with('.') || std::ranges::count(clutter, lower) > 0;
}

class Walk {
 public:
  Walk(const std::string& root, const std::function<void(const FolderContents&)>& visit) : visit_(visit) {
    std::error_code unreadable;
    root_ = fs::canonical(root, unreadable);
  }

  // `real` is the folder's path without links, or empty if that is not known yet.
  void enter(const std::string& folder, fs::path real = {}) {
    std::error_code failure;
    if (real.empty()) real = fs::canonical(folder, failure);
    if (!failure && !visited_.insert(real).second) return;

    FolderContents contents{folder, {}};
    std::vector<std::pair<std::string, bool>> folders;  // and whether each is a link
    for (fs::directory_iterator entry(folder, failure); !failure && entry != fs::directory_iterator();
         entry.increment(failure)) {
      const fs::path name = entry->path().filename();
      if (is_clutter(name)) continue;
      std::error_code dangling;
      if (!entry->is_directory(dangling)) {
        contents.files.push_back(name);
      } else if (!fs::exists(entry->path() / output_marker, dangling) && !leads_back(*entry, real)) {
        folders.emplace_back(name, entry->is_symlink(dangling));
      }
    }
    contents.readable = !failure;
    std::ranges::sort(contents.files);
    std::ranges::sort(folders);
    visit_(contents);
    for (const auto& [name, is_link] : folders) enter(folder + name + '/', is_link ? fs::path() : real / name);
  }

 private:
  // A link upwards would take in folders that were not asked for, and one to a folder that is walked anyway would give
  // its images another label.
  bool leads_back(const fs::directory_entry& entry, const fs::path& here) const {
    std::error_code failure;
    if (!entry.is_symlink(failure)) return false;
    const fs::path target = fs::canonical(entry.path(), failure);
    const auto holds = [&](const fs::path& inner) {
      return std::mismatch(target.begin(), target.end(), inner.begin(), inner.end()).first == target.end();
    };
    const fs::path below_root = target.lexically_relative(root_);  // ".." counts as hidden
    return holds(here) || holds(root_) || std::none_of(below_root.begin(), below_root.end(), is_clutter);
  }

  const std::function<void(const FolderContents&)>& visit_;
  fs::path root_;
  std::set<fs::path> visited_;
};

}  // namespace

void walk_folders(const std::string& root, const std::function<void(const FolderContents&)>& visit) {
  Walk(root, visit).enter(root);
}

}  // namespace engram::host
