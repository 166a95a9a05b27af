// The checks of a loader.
#include "conformance/answers.hpp"
#include "conformance/checklist.hpp"
#include "inputs/listing.hpp"
#include "inputs/loaders.hpp"

#include <engram/limits.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <random>

namespace engram::conformance {
namespace {

using host::Item;
using Loader = std::shared_ptr<const host::Stage>;

constexpr std::size_t most_files = 8;
constexpr Index most_images_a_file = 3;

bool recognises(const Loader& loader, const std::string& path, std::string_view bytes) {
  const engram_file file{sizeof file, path.c_str(), reinterpret_cast<const std::uint8_t*>(bytes.data()),
                         std::ssize(bytes)};
  std::int32_t yes = 0;
  loader->check(loader->plugin().recognises(loader->self(), &file, &yes));
  return yes != 0;
}

host::Bytes fenced(std::string_view bytes) {
  const host::Tensor copy = fenced_copy({bytes.data(), Type::text, {std::ssize(bytes)}});
  return {{copy.writable(), bytes.size()}, copy.owner};
}

// An item's `position` is its file's place in the list of open files.
using Files = std::vector<std::shared_ptr<host::ImageFile>>;

Step reading(const Files& files) {
  return [files](std::span<Item> items) {
    for (Item& item : items)
      item.attempt(
          [&] { files[item.source.position]->read(item.source.index.value_or(0), item.samples.emplace_back()); });
  };
}

class LoaderTrial {
 public:
  explicit LoaderTrial(const Request& request) : request_(request) {
    for (const std::string& path : request.inputs.paths) {
      if (!host::fs::exists(path)) throw Error(path + ": there is no such file or folder.");
    }
  }

  // Files that it refuses are passed over, as long as it reads one.
  std::string runs() {
    loader_ = new_loader();
    refuse_greed();
    const host::Listing listing(request_.inputs, host::Split::all);
    Item refused;
    for (Index i = 0; i < listing.size() && files_.size() < most_files; ++i) {
      Item attempt{{listing[i].path, "", {}, "", 0, 0}, {}, ""};
      attempt.attempt([&] { take(attempt.source.path); });
      if (refused.error.empty()) refused = attempt;
    }
    if (files_.empty() && !refused.error.empty()) throw Error(refused.source.path + ": " + refused.error);
    if (files_.empty()) throw Skipped{"it was given no file that it recognises. Name some after the plugin."};
    return fmt::format("on {} of the files", files_.size());
  }

  std::string reloaded() const {
    const Loader another = new_loader();
    Files reopened;
    for (const auto& [path, bytes] : contents_)
      reopened.push_back(std::make_shared<host::ImageFile>(another, path, bytes));
    expect_same(answers_, together(questions_, reading(reopened)));
    return "";
  }

  std::string single() const {
    expect_same(answers_, one_by_one(questions_, reading(files_)));
    return "";
  }

  // Threads share open files, and open files of their own.
  std::string parallel() const {
    expect_same_every_round(answers_, [&] { return on_threads(questions_, reading(files_)); });
    expect_same_every_round(answers_, [&] {
      return on_threads(questions_, [&](std::span<Item> items) {
        for (Item& item : items) read_from(contents_[item.source.position].second, item);
      });
    });
    return "";
  }

  // What is left may be a smaller file of the same format. Otherwise the loader must not make up the rest.
  std::string cut_short() const {
    for (std::size_t i = 0; i < questions_.size(); ++i) {
      if (questions_[i].source.index.value_or(0) > 0) continue;
      const auto& [path, bytes] = contents_[questions_[i].source.position];
      for (const std::size_t length : {std::size_t{1}, std::size_t{9}, bytes.text.size() / 8, bytes.text.size() / 2}) {
        Item item = questions_[i];
        const host::Bytes part = fenced(bytes.text.substr(0, length));
        if (part.text.empty() || !recognises(loader_, path, part.text)) continue;
        read_from(part, item);
        if (!item.error.empty() ||
            item.samples[0].find("image").shape() != answers_[i].samples[0].find("image").shape())
          continue;
        host::about(fmt::format("cut to {} bytes and not refused", length),
                    [&] { expect_same({answers_[i]}, {item}); });
      }
    }
    return "";
  }

 private:
  Loader new_loader() const {
    StageSpec spec{request_.plugin, {}};
    if (request_.pipeline.empty()) return std::make_shared<host::Stage>(spec);
    const Pipeline pipeline = Pipeline::find(request_.pipeline);
    const auto pinned = std::ranges::find(pipeline.stages, spec.plugin, &StageSpec::plugin);
    return std::make_shared<host::Stage>(pinned != pipeline.stages.end() ? *pinned : spec,
                                         host::fs::path(pipeline.file).parent_path());
  }

  // A user's loader is asked first, so one that claims too much takes the files of all the others.
  void refuse_greed() const {
    std::string noise(4096, '\0');
    std::ranges::generate(noise, std::minstd_rand());
    for (const std::size_t length : {std::size_t{1}, std::size_t{7}, noise.size()}) {
      if (recognises(loader_, "noise", fenced(std::string_view(noise).substr(0, length)).text))
        throw Error("it recognises random bytes as its format.");
    }
  }

  void take(const std::string& path) {
    const host::Bytes bytes = fenced(host::read_file(path, limits::file_bytes).text);
    if (bytes.text.empty() || !recognises(loader_, path, bytes.text)) return;
    Files files = files_;
    const auto file = files.emplace_back(std::make_shared<host::ImageFile>(loader_, path, bytes));
    Items items;
    for (Index i = 0; i < std::min(file->count(), most_images_a_file); ++i)
      items.push_back(
          {{path, "", file->count() > 1 ? std::optional(i) : std::nullopt, "", std::ssize(files_), 0}, {}, ""});
    if (items.empty()) return;
    const Items read = together(items, reading(files));
    if (!read.front().error.empty()) throw Error(read.front().error);
    files_ = files;
    contents_.emplace_back(path, bytes);
    questions_.insert(questions_.end(), items.begin(), items.end());
    answers_.insert(answers_.end(), read.begin(), read.end());
  }

  void read_from(const host::Bytes& bytes, Item& item) const {
    item.attempt([&] {
      const host::ImageFile file(loader_, item.source.path, bytes);
      const Index index = item.source.index.value_or(0);
      if (index >= file.count()) throw Error("the file holds fewer images.");
      file.read(index, item.samples.emplace_back());
    });
  }

  const Request& request_;
  Loader loader_;
  std::vector<std::pair<std::string, host::Bytes>> contents_;
  Files files_;
  Items questions_;
  Items answers_;
};

}  // namespace

Checklist loader_checks(const Request& request) {
  const auto trial = std::make_shared<LoaderTrial>(request);
  return {{"runs", [=] { return trial->runs(); }},
          {"reloaded equals fresh", [=] { return trial->reloaded(); }},
          {"batch equals single", [=] { return trial->single(); }},
          {"parallel equals serial", [=] { return trial->parallel(); }},
          {"cut files are refused", [=] { return trial->cut_short(); }}};
}

}  // namespace engram::conformance
