#include "inputs/loaders.hpp"

#include "host/catalogue.hpp"
#include "inputs/intake.hpp"
#include "system/text.hpp"

#include <engram/limits.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/hex.hpp>
#include <deque>
#include <fstream>
#include <mutex>

namespace engram::host {
namespace {

// A library that may be a loader, with what its .formats file says. It is opened when a file first needs it.
class Candidate {
 public:
  explicit Candidate(const PluginFile& file) : file_(file) {
    std::ifstream formats(fs::path(file.path).replace_extension(".formats"));
    for (std::string word; formats >> word;) {
      const std::size_t colon = word.find(':');
      if (word.starts_with('.'))
        extensions_.push_back(word);
      else
        signatures_.emplace_back(colon == std::string::npos ? 0 : std::stoul(word),
                                 boost::algorithm::unhex(word.substr(colon + 1)));
    }
  }

  // Zero if the file cannot be this loader's. Users' loaders come first, then the furthest-reaching signature.
  std::size_t priority(std::string_view bytes) const {
    constexpr std::size_t users_bonus = 1 << 20;
    std::size_t reach = signatures_.empty() ? 1 : 0;
    for (const auto& [offset, signature] : signatures_) {
      if (offset <= bytes.size() && bytes.substr(offset).starts_with(signature))
        reach = std::max(reach, 1 + offset + signature.size());
    }
    return reach == 0 || file_.kind ? reach : reach + users_bonus;
  }
  bool claims(const std::string& name) const {
    return std::ranges::any_of(extensions_, [&](const std::string& extension) { return name.ends_with(extension); });
  }

  // Null if it is another kind of plugin, or a stray library.
  std::shared_ptr<const Stage> stage() const {
    const std::scoped_lock lock(mutex_);
    if (tried_) return stage_;
    try {
      if (open_plugin(file_).kind == ENGRAM_KIND_LOADER) stage_ = std::make_shared<Stage>(StageSpec{file_.name, {}});
    } catch (const Error&) {
      if (file_.kind || !signatures_.empty()) throw;
    }
    tried_ = true;
    return stage_;
  }

 private:
  const PluginFile& file_;
  std::vector<std::pair<std::size_t, std::string>> signatures_;
  std::vector<std::string> extensions_;
  mutable std::mutex mutex_;
  mutable bool tried_ = false;
  mutable std::shared_ptr<const Stage> stage_;
};

const std::deque<Candidate>& candidates() {
  static const std::deque<Candidate> all = [] {
    std::deque<Candidate> found;
    for (const PluginFile& file : plugin_files()) {
      if (file.shadowed_by.empty() && file.kind.value_or(ENGRAM_KIND_LOADER) == ENGRAM_KIND_LOADER)
        found.emplace_back(file);
    }
    return found;
  }();
  return all;
}

engram_file file_of(const std::string& path, const Bytes& bytes) {
  return {sizeof(engram_file), path.c_str(), reinterpret_cast<const std::uint8_t*>(bytes.text.data()),
          std::ssize(bytes.text)};
}

bool recognises(const Stage& loader, const engram_file& file) {
  std::int32_t yes = 0;
  loader.check(loader.plugin().recognises(loader.self(), &file, &yes));
  return yes != 0;
}

std::shared_ptr<const Stage> loader_for(const std::string& path, const Bytes& bytes) {
  std::vector<std::pair<std::size_t, const Candidate*>> ranked;
  for (const Candidate& candidate : candidates()) {
    if (const std::size_t priority = candidate.priority(bytes.text)) ranked.emplace_back(priority, &candidate);
  }
  std::ranges::stable_sort(ranked, [](const auto& a, const auto& b) { return a.first > b.first; });
  for (const auto& [priority, candidate] : ranked) {
    if (auto loader = candidate->stage(); loader && recognises(*loader, file_of(path, bytes))) return loader;
  }
  return nullptr;
}

}  // namespace

ImageFile::ImageFile(std::shared_ptr<const Stage> loader, std::string path, Bytes bytes)
    : loader_(std::move(loader)), path_(std::move(path)), bytes_(std::move(bytes)), file_(file_of(path_, bytes_)) {
  loader_->check(loader_->plugin().open(loader_->self(), &file_, &reader_, &count_));
}

ImageFile::~ImageFile() {
  if (loader_->plugin().close != nullptr) loader_->plugin().close(reader_);
}

void ImageFile::read(Index index, Store& sample) const {
  loader_->check(loader_->plugin().read(reader_, index, &sample));
  canonicalise(sample);
}

std::shared_ptr<ImageFile> Loaders::open(const std::string& path, bool asked_for) const {
  const auto must_be_image = [&] {
    const std::string name = lower_case(path);
    return asked_for || std::ranges::any_of(candidates(), [&](const Candidate& loader) { return loader.claims(name); });
  };
  Bytes bytes;
  try {
    bytes = read_file(path, limits::file_bytes);
  } catch (const Error&) {
    if (must_be_image()) throw;
    return nullptr;
  }

  std::shared_ptr<const Stage> loader;
  if (!bytes.text.empty() && !pinned_) loader = loader_for(path, bytes);
  if (!bytes.text.empty() && pinned_ && recognises(*pinned_, file_of(path, bytes))) loader = pinned_;
  if (!loader) {
    if (!must_be_image()) return nullptr;
    if (bytes.text.empty()) throw Error("the file is empty.");
    if (pinned_) throw Error(fmt::format("the pipeline's loader, {}, does not recognise the file.", pinned_->name()));
    throw Error("no loader recognises the file: it is damaged, or not an image of a kind that 'engram plugins' lists.");
  }
  auto file = std::make_shared<ImageFile>(loader, path, std::move(bytes));
  if (file->count() < 0 || file->count() > limits::images_in_a_file) {
    throw Error(
        fmt::format("the file holds {} images, over the limit of {}.", file->count(), limits::images_in_a_file));
  }
  return file;
}

Store load_image(const std::string& path) {
  return about(path, [&] {
    const auto file = Loaders().open(path, true);
    if (file->count() == 0) throw Error("the file holds no image.");
    Store sample;
    file->read(0, sample);
    return sample;
  });
}

}  // namespace engram::host
