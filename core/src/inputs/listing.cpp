#include "inputs/listing.hpp"

#include "inputs/folder_walk.hpp"
#include "inputs/list_file.hpp"
#include "system/files.hpp"
#include "system/text.hpp"

#include <optional>
#include <set>

namespace engram::host {
namespace {

std::string with_slash(const std::string& folder) {
  return folder.empty() || folder.ends_with('/') ? folder : folder + '/';
}

std::string folder_name(const std::string& folder) {
  const fs::path inside = with_slash(folder) + ".";
  std::string name = inside.parent_path().filename();
  if (!name.empty() && name != "." && name != "..") return name;
  return fs::absolute(inside).lexically_normal().parent_path().filename();
}

// A .txt file may also be an image or a README, so it is a list only if it names files.
std::optional<std::vector<ListRow>> rows_if_list(const std::string& path) {
  const std::string extension = lower_case(fs::path(path).extension().string());
  if (extension == ".csv" || extension == ".tsv" || extension == ".xlsx" || extension == ".ods" ||
      ((extension == ".txt" || extension == ".lst") && starts_like_list(path))) {
    return about(path, [&] { return read_list(path); });
  }
  return {};
}

std::string part_of(const std::string& root, Split split) {
  const bool mvtec = fs::is_directory(root + "train") && fs::is_directory(root + "test") &&
                     (fs::is_directory(root + "ground_truth") || fs::is_directory(root + "train/good"));
  if (!mvtec || split == Split::all) return root;
  return root + (split == Split::train ? "train/" : "test/");
}

}  // namespace

std::string bare_name(const std::string& path) {
  const fs::path file = path;
  return (file.extension() == ".gz" ? file.stem() : file).stem();
}

Listing::Listing(const Inputs& inputs, Split split) : inputs_(&inputs) {
  for (const std::string& path : inputs.paths) {
    std::error_code unreadable;
    if (fs::is_directory(path, unreadable)) {
      add_folder(part_of(with_slash(path), split));
    } else if (const auto rows = rows_if_list(path)) {
      add_list(*rows, split);
    } else {
      add_single({path, "", ""});
    }
  }
}

void Listing::add_file(const std::string& name) {
  files_.push_back({static_cast<std::uint32_t>(groups_.size() - 1), static_cast<std::uint32_t>(names_.size())});
  names_.append(name).push_back('\0');
}

void Listing::add_single(const ListRow& row, bool lacks_label) {
  const std::string folder = row.path.substr(0, row.path.rfind('/') + 1);
  const bool labelled = !row.label.empty();
  Group group{folder,   folder.size(), labelled ? row.label : folder_name(folder), row.response, true,
              labelled, lacks_label};
  if (groups_.empty() || groups_.back() != group) groups_.push_back(std::move(group));
  add_file(row.path.substr(folder.size()));
}

// A gap among a list's labels must not turn the name of a folder, such as "photos", into a class.
void Listing::add_list(const std::vector<ListRow>& rows, Split split) {
  std::set<std::string_view> labels;
  for (const ListRow& row : rows) {
    if (split == Split::train && !inputs_->label_by_file_name && !row.label.empty()) labels.insert(row.label);
  }
  for (const ListRow& row : rows) {
    const bool gap = !labels.empty() && row.label.empty();
    add_single(row, gap && !labels.contains(folder_name(fs::path(row.path).parent_path())));
  }
}

void Listing::add_folder(const std::string& root) {
  walk_folders(root, [&](const FolderContents& contents) {
    if (!contents.readable) add_single({contents.folder.substr(0, contents.folder.size() - 1), "", ""});
    groups_.push_back({contents.folder, root.size(), folder_name(contents.folder)});
    for (const std::string& name : contents.files) add_file(name);
  });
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
          by_name ? bare_name(file) : group.label,
          group.response,
          group.asked_for,
          group.label_is_final,
          nullptr,
          group.lacks_label};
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
