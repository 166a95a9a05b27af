#include "inputs/listing.hpp"

#include "inputs/list_file.hpp"
#include "system/files.hpp"
#include "system/text.hpp"

#include <algorithm>
#include <set>

namespace engram::host {
namespace {

// What operating systems and file servers leave among a user's files.
bool is_clutter(std::string_view name) {
  const std::string lower = lower_case(name);
  return lower.starts_with('.') || lower == "thumbs.db" || lower == "__macosx" || lower == "@eadir" ||
         lower == "$recycle.bin";
}

std::string with_slash(const std::string& folder) {
  return folder.empty() || folder.ends_with('/') ? folder : folder + '/';
}

std::string folder_name(const std::string& folder) {
  return fs::absolute(with_slash(folder) + ".").lexically_normal().parent_path().filename();
}

bool is_list(const fs::path& path) {
  const std::string extension = lower_case(path.extension().string());
  return extension == ".csv" || extension == ".tsv";
}

std::string part_of(const std::string& root, Split split) {
  const bool mvtec =
      fs::is_directory(root + "train") && fs::is_directory(root + "test") && fs::is_directory(root + "ground_truth");
  if (!mvtec || split == Split::all) return root;
  return root + (split == Split::train ? "train/" : "test/");
}

}  // namespace

struct Listing::Walk {
  std::size_t root_length;
  std::set<fs::path> ancestors{};  // a link to one of these is a loop
};

Listing::Listing(const Inputs& inputs, Split split) : inputs_(&inputs) {
  for (const std::string& path : inputs.paths) {
    std::error_code unreadable;
    if (fs::is_directory(path, unreadable)) {
      const std::string root = part_of(with_slash(path), split);
      Walk walk{root.size()};
      add_folder(root, walk);
    } else if (is_list(path)) {
      for (const ListRow& row : about(path, [&] { return read_list(path); }))
        add_single(row.path, row.label, row.response);
    } else {
      add_single(path, "", "");
    }
  }
}

void Listing::add_file(const std::string& name) {
  files_.push_back({static_cast<std::uint32_t>(groups_.size() - 1), static_cast<std::uint32_t>(names_.size())});
  names_.append(name).push_back('\0');
}

void Listing::add_single(const std::string& path, const std::string& label, const std::string& response) {
  const std::string folder = path.substr(0, path.rfind('/') + 1);
  Group group{folder, folder.size(), label.empty() ? folder_name(folder) : label, response, true, !label.empty()};
  if (groups_.empty() || groups_.back() != group) groups_.push_back(std::move(group));
  add_file(path.substr(folder.size()));
}

void Listing::add_folder(const std::string& folder, Walk& walk) {
  std::error_code failure;
  const fs::path real = fs::canonical(folder, failure);
  if (!walk.ancestors.insert(real).second) return;

  std::vector<std::string> files;
  std::vector<std::string> folders;
  for (const auto& entry : fs::directory_iterator(folder, failure)) {
    std::string name = entry.path().filename();
    if (is_clutter(name)) continue;
    std::error_code dangling;
    if (!entry.is_directory(dangling))
      files.push_back(std::move(name));
    else if (!fs::exists(entry.path() / output_marker, dangling))
      folders.push_back(std::move(name));
  }
  if (failure) add_single(folder.substr(0, folder.size() - 1), "", "");
  std::ranges::sort(files);
  std::ranges::sort(folders);

  groups_.push_back({folder, walk.root_length, folder_name(folder)});
  for (const std::string& name : files) add_file(name);
  for (const std::string& name : folders) add_folder(folder + name + '/', walk);
  walk.ancestors.erase(real);
}

Entry Listing::operator[](Index position) const {
  if (position >= std::ssize(files_)) {
    const Index number = position - std::ssize(files_);
    const Image& image = inputs_->images[number];
    const std::string name = image.name.empty() ? "image-" + std::to_string(number) : image.name;
    return {name, fs::path(name).filename(), image.label, "", true, true, &image};
  }
  const Group& group = groups_[files_[position].group];
  const char* file = &names_[files_[position].name];
  const std::string path = group.folder + file;
  const bool by_name = inputs_->label_by_file_name && !group.label_is_final;
  return {path,
          path.substr(group.root_length),
          by_name ? fs::path(file).stem().string() : group.label,
          group.response,
          group.asked_for,
          group.label_is_final};
}

std::vector<std::string> Listing::folders() const {
  std::set<std::string> folders;
  for (const Group& group : groups_) {
    folders.insert(group.folder.empty() ? "." : group.folder);
    if (!group.response.empty()) folders.insert(fs::absolute(group.response).parent_path());
  }
  return {folders.begin(), folders.end()};
}

void Listing::refuse_as_empty() const {
  if (inputs_->paths.empty()) throw Error("no images were given.");
  throw Error(joined(inputs_->paths) + ": no images were found. Give image files, a folder of them or a CSV list.");
}

}  // namespace engram::host
