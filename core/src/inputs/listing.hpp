// Which files a job reads, and their labels: folders, CSV lists and the MVTec layout.
#pragma once

#include "inputs/list_file.hpp"

#include <engram/inputs.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace engram::host {

// A folder holding a file of this name was written by Engram, and is passed over unless it is named as an input.
constexpr const char* output_marker = ".engram-output";

// Which part of a data set's root is meant, when it has the MVTec layout (train/, test/, ground_truth/).
enum class Split : std::uint8_t { all, train, test };

struct Entry {
  std::string path;
  std::string name;  // the path below the folder that was given
  std::string label;
  std::string response;
  bool asked_for = false;        // named by the user, so it must be an image
  bool label_is_final = false;   // from a list or the caller, so a loader's label does not replace it
  const Image* image = nullptr;  // for an image in memory
  bool lacks_label = false;      // in a list for training whose other rows have one
};

// A file's name without its extension, which may be double, as in "scan.nii.gz".
std::string bare_name(const std::string& path);

// Folders are walked in sorted order. `inputs` must outlive the listing.
class Listing {
 public:
  // A path that cannot be listed becomes an entry that fails when it is read.
  Listing(const Inputs& inputs, Split split);

  Index size() const { return std::ssize(files_) + std::ssize(inputs_->images); }
  Entry operator[](Index position) const;
  const Inputs& inputs() const { return *inputs_; }
  // The folders that hold the files.
  std::vector<std::string> folders() const;

  // Says that there are no images.
  [[noreturn]] void refuse_as_empty() const;

  // If set, chooses images by their entry's position and their place in its file.
  std::function<bool(Index position, Index index)> wanted;

 private:
  // Files share what they have in common, so that a long listing stays small.
  struct Group {
    std::string folder;
    std::size_t root_length = 0;
    std::string label{};
    std::string response{};
    bool asked_for = false;
    bool label_is_final = false;
    bool lacks_label = false;

    bool operator==(const Group&) const = default;
  };
  struct File {
    std::uint32_t group;
    std::uint32_t name;  // offset into names_
  };

  void add_file(const std::string& name);
  void add_single(const ListRow& row, bool lacks_label = false);
  void add_list(const std::vector<ListRow>& rows, Split split);
  void add_folder(const std::string& root);

  const Inputs* inputs_;
  std::vector<Group> groups_;
  std::vector<File> files_;
  std::string names_;
};

}  // namespace engram::host
