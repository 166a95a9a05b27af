#include "host/catalogue.hpp"

#include "host/services.hpp"
#include "system/files.hpp"
#include "system/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/dll/shared_library.hpp>
#include <cstring>
#include <map>
#include <mutex>

namespace engram::host {
namespace {

constexpr const char* entry_symbol = "engram_plugin_entry";
constexpr std::array kind_names{"loader", "transform", "memory", "writer"};
constexpr std::array kind_folders{"loaders", "transforms", "memories", "writers"};

void list_libraries(const fs::path& folder, std::optional<int> kind, std::vector<PluginFile>& files) {
  std::error_code absent;
  std::vector<fs::path> paths;
  for (const auto& entry : fs::directory_iterator(folder, absent)) {
    if (entry.path().extension() == ".so") paths.push_back(entry.path());
  }
  std::ranges::sort(paths);
  for (const fs::path& path : paths) {
    const auto earlier = std::ranges::find(files, path.stem().string(), &PluginFile::name);
    if (earlier == files.end())
      files.push_back({path.stem(), path, kind, ""});
    else if (earlier->path != path)
      files.push_back({path.stem(), path, kind, earlier->path});
  }
}

bool is_complete(const engram_plugin& plugin) {
  if (plugin.name == nullptr || plugin.summary == nullptr) return false;
  switch (plugin.kind) {
    case ENGRAM_KIND_LOADER:
      return plugin.recognises != nullptr && plugin.open != nullptr && plugin.read != nullptr;
    case ENGRAM_KIND_TRANSFORM:
      return plugin.transform != nullptr;
    case ENGRAM_KIND_MEMORY:
      return plugin.apply != nullptr && (plugin.accumulate == nullptr) == (plugin.finish == nullptr) &&
             (plugin.train != nullptr || plugin.accumulate != nullptr);
    case ENGRAM_KIND_WRITER:
      return plugin.write != nullptr;
    default:
      return false;
  }
}

engram_plugin read_table(const boost::dll::shared_library& library, const std::string& name) {
  if (!library.has(entry_symbol)) throw Error(fmt::format("not an Engram plugin: it has no symbol {}.", entry_symbol));
  const engram_plugin* theirs = library.get<decltype(engram_plugin_entry)>(entry_symbol)(&services());
  if (theirs == nullptr) throw Error("the plugin refused to start.");
  if (theirs->abi_version != ENGRAM_ABI_VERSION) {
    throw Error(fmt::format("built for plugin ABI version {}, but this Engram has version {}. Rebuild the plugin.",
                            theirs->abi_version, int{ENGRAM_ABI_VERSION}));
  }
  engram_plugin plugin{};
  std::memcpy(&plugin, theirs, std::min<std::size_t>(theirs->size, sizeof plugin));
  if (!is_complete(plugin)) throw Error("the plugin lacks a name, a summary or a function that its kind needs.");
  if (plugin.name != name) throw Error(fmt::format("it holds the plugin '{0}'. Name the file {0}.so.", plugin.name));
  return plugin;
}

}  // namespace

std::string kind_name(int kind) { return kind_names.at(kind); }

const std::vector<PluginFile>& plugin_files() {
  static const std::vector<PluginFile> files = [] {
    std::vector<PluginFile> found;
    const char* search_path = std::getenv("ENGRAM_PLUGIN_PATH");
    for (const std::string& folder : split(search_path != nullptr ? search_path : "", ':')) {
      // An empty entry does not mean the working directory.
      if (!folder.empty()) list_libraries(fs::absolute(folder).lexically_normal(), std::nullopt, found);
    }
    const fs::path installed = install_prefix() / "lib" / "engram";
    list_libraries(installed, std::nullopt, found);
    for (int kind = 0; kind < std::ssize(kind_folders); ++kind)
      list_libraries(installed / kind_folders.at(kind), kind, found);
    return found;
  }();
  return files;
}

const engram_plugin& open_plugin(const PluginFile& file) {
  struct Opened {
    boost::dll::shared_library library;
    engram_plugin table;
  };
  static std::mutex mutex;
  static auto* const opened = new std::map<std::string, Opened>;  // never closed: threads may outlive main
  const std::scoped_lock lock(mutex);
  if (const auto known = opened->find(file.path); known != opened->end()) return known->second.table;
  return about(file.path, [&]() -> const engram_plugin& {
    boost::dll::shared_library library;
    try {
      library.load(file.path, boost::dll::load_mode::rtld_now | boost::dll::load_mode::rtld_local);
    } catch (const std::system_error& error) {
      // Boost wraps the system loader's reason, which is the useful part.
      std::string_view reason = error.what();
      reason = reason.substr(0, reason.rfind("): "));
      throw Error(fmt::format("cannot be opened as a plugin: {}.", reason.substr(reason.find(": ") + 2)));
    }
    const engram_plugin table = read_table(library, file.name);
    return opened->emplace(file.path, Opened{std::move(library), table}).first->second.table;
  });
}

const engram_plugin& open_plugin(const std::string& name) {
  std::vector<std::string> names;
  for (const PluginFile& file : plugin_files()) {
    if (file.name == name) return open_plugin(file);
    names.push_back(file.name);
  }
  throw Error(fmt::format("there is no plugin '{}'.{} A plugin of your own needs its folder in ENGRAM_PLUGIN_PATH.",
                          name, suggestion(name, names)));
}

}  // namespace engram::host
