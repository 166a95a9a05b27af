#include "cli/terminal.hpp"

#include "system/text.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdio>

namespace engram::cli {
namespace {

std::atomic<bool> progress_shown = false;

void erase_progress() {
  if (progress_shown.exchange(false)) std::fputs("\r\x1b[K", stderr);
}

}  // namespace

void print_results(const std::string& text) {
  erase_progress();
  std::fwrite(text.data(), 1, text.size(), stdout);
}

void flush_results() {
  erase_progress();
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
    throw Error("the results could not be written to standard output.");
}

void print_message(const std::string& message) {
  erase_progress();
  std::fputs(("engram: " + host::printable(message) + "\n").c_str(), stderr);
}

void print_error(const std::string& lines) {
  for (const std::string& line : host::split(lines, '\n')) print_message(line);
}

Progress progress_line(const std::string& verb) {
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds interval(200);
  if (isatty(STDERR_FILENO) == 0) return nullptr;
  return [verb, due = Clock::now() + interval](Index done, Index total) mutable {
    if (Clock::now() < due) return;
    due = Clock::now() + interval;
    progress_shown = true;
    fmt::print(stderr, "\r{} {} of {} ({}%)\x1b[K", verb, done, total, 100 * done / std::max<Index>(total, 1));
  };
}

}  // namespace engram::cli
