#include "support/support.hpp"

#include "inputs/loaders.hpp"
#include "model/record_data.hpp"
#include "system/text.hpp"

#include <engram/sdk/host.hpp>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <random>
#include <sstream>

namespace engram::test {
namespace {

// Tests may call the SDK as a plugin would.
[[maybe_unused]] const bool connected = (detail::host = &host::services()) != nullptr;

}  // namespace

fs::path source_folder() { return ENGRAM_SOURCE_DIR; }
fs::path build_folder() { return ENGRAM_BUILD_DIR; }

std::string data(const std::string& relative) {
  const char* chosen = std::getenv("ENGRAM_DATA");
  return (chosen != nullptr ? fs::path(chosen) : source_folder().parent_path() / "shared" / "data") / relative;
}

Scratch::Scratch() {
  std::string pattern = fs::temp_directory_path() / "engram-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw Error("cannot make a scratch folder");
  folder_ = pattern;
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

std::string Scratch::write(const std::string& relative, std::string_view contents) const {
  const fs::path path = folder_ / relative;
  fs::create_directories(path.parent_path());
  std::ofstream(path, std::ios::binary) << contents;
  return path;
}

std::string Scratch::write(const std::string& relative, const Image& image) const {
  const Array& pixels = image.pixels;
  const auto bytes = pixels.values<std::uint8_t>();
  std::ostringstream file;
  file << (pixels.channels() == 1 ? "P5 " : "P6 ") << pixels.width() << ' ' << pixels.height() << " 255\n"
       << std::string(bytes.begin(), bytes.end());
  return write(relative, file.str());
}

std::string read(const std::string& path) {
  std::ostringstream contents;
  contents << std::ifstream(path, std::ios::binary).rdbuf();
  return contents.str();
}

std::vector<std::string> lines_of(const std::string& text) { return host::split(text, '\n'); }

Image image_of(const Array& pixels, const std::string& label) {
  const host::Tensor copy = host::Tensor::copy_of(pixels);
  return {.pixels = copy.view, .label = label, .owner = copy.owner};
}

Image random_image(int height, int width, unsigned seed, const std::string& label, int channels) {
  const Shape shape{height, width, channels};
  std::mt19937 random(seed);
  std::vector<std::uint8_t> pixels(shape.count());
  for (std::uint8_t& pixel : pixels) pixel = static_cast<std::uint8_t>(random());
  return image_of({pixels.data(), Type::u8, shape}, label);
}

Image load(const std::string& path) {
  return image_of(host::load_image(path).find("image"), fs::path(path).parent_path().filename());
}

std::vector<Record> Outcome::records() const {
  std::vector<Record> records;
  for (const std::string& line : lines_of(out)) records.push_back(host::make_record(host::Json::parse(line)));
  return records;
}

Outcome execute(const std::vector<std::string>& command, const std::string& input) {
  const Scratch streams;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, streams.write("in", input).c_str(), O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, streams.write("out", "").c_str(), O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, streams.write("err", "").c_str(), O_WRONLY, 0);
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (const std::string& word : command) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);

  pid_t child = 0;
  const int failure = posix_spawnp(&child, command.at(0).c_str(), &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) throw Error("cannot start " + command[0]);
  int status = 0;
  waitpid(child, &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read(streams / "out"),
          read(streams / "err")};
}

std::string program() { return build_folder() / "bin" / "engram"; }

Outcome engram_cli(std::vector<std::string> arguments, const std::string& input) {
  arguments.insert(arguments.begin(), program());
  return execute(arguments, input);
}

std::string error_of(const std::function<void()>& function) {
  try {
    function();
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

testing::AssertionResult contains(const std::string& text, const std::string& part) {
  if (text.find(part) != std::string::npos) return testing::AssertionSuccess() << "'" << part << "' is there";
  return testing::AssertionFailure() << "'" << part << "' is not in: " << text.substr(0, 2000);
}

}  // namespace engram::test
