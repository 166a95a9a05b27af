#include "system/text.hpp"

#include <engram/model.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/locale/utf.hpp>
#include <mutex>
#include <numeric>
#include <utility>

namespace engram {
namespace {

std::function<void(const std::string&)>& note_receiver() {
  static std::function<void(const std::string&)> receive = [](const std::string& message) {
    fmt::print(stderr, "engram: {}\n", host::printable(message));
  };
  return receive;
}

// Swapping two neighbours counts as one edit.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> above;
  for (std::size_t i = 0; i < a.size(); ++i) {
    const std::vector<std::size_t> two_above = std::exchange(above, row);
    ++row[0];
    for (std::size_t j = 0; j < b.size(); ++j) {
      row[j + 1] = std::min({above[j + 1] + 1, row[j] + 1, above[j] + (a[i] == b[j] ? 0 : 1)});
      if (i > 0 && j > 0 && a[i] == b[j - 1] && a[i - 1] == b[j])
        row[j + 1] = std::min(row[j + 1], two_above[j - 1] + 1);
    }
  }
  return row.back();
}

}  // namespace

void on_note(std::function<void(const std::string&)> receive) { note_receiver() = std::move(receive); }

namespace host {

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return lower;
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(blanks)));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find(separator), text.size());
    parts.emplace_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return parts;
}

std::string joined(const std::vector<std::string>& words, std::string_view separator) {
  return fmt::format("{}", fmt::join(words, separator));
}

std::string suggestion(std::string_view wrong, const std::vector<std::string>& names) {
  constexpr std::size_t longest_name = 100;
  constexpr std::size_t most_listed = 30;
  if (names.empty()) return "";
  const std::string typed = lower_case(wrong.substr(0, longest_name));
  const auto distance = [&](const std::string& name) { return edit_distance(typed, lower_case(name)); };
  const std::string& nearest = *std::ranges::min_element(names, {}, distance);
  if (distance(nearest) <= std::max<std::size_t>(2, typed.size() / 2) || names.size() > most_listed) {
    return fmt::format(" Did you mean '{}'?", nearest);
  }
  return fmt::format(" The choices are: {}.", joined(names));
}

std::string printable(std::string_view text, std::string_view allowed) {
  std::string shown;
  unsigned char previous = 0;
  for (const char letter : valid_utf8(text)) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool c1_control = previous == 0xC2 && byte >= 0x80 && byte < 0xA0;
    if (c1_control) shown.pop_back();
    if ((byte < ' ' || byte == 0x7F || c1_control) && allowed.find(letter) == std::string_view::npos) {
      shown += fmt::format("\\x{:02x}", byte);
    } else {
      shown += letter;
    }
    previous = byte;
  }
  return shown;
}

std::string valid_utf8(std::string_view text) {
  using Utf8 = boost::locale::utf::utf_traits<char>;
  std::string valid;
  for (const char *next = text.data(), *end = next + text.size(); next != end;) {
    const char* start = next;
    if (boost::locale::utf::is_valid_codepoint(Utf8::decode(next, end))) {
      valid.append(start, next);
    } else {
      valid += fmt::format("\\x{:02x}", static_cast<unsigned char>(*start));
      next = start + 1;
    }
  }
  return valid;
}

std::string size_text(double bytes) {
  for (const char* unit : {"bytes", "kB", "MB", "GB"}) {
    if (bytes < 999.5) return fmt::format("{:.3g} {}", bytes, unit);
    bytes /= 1000;
  }
  return fmt::format("{:.3g} TB", bytes);
}

void note(const std::string& message) {
  static std::mutex one_at_a_time;
  const std::scoped_lock lock(one_at_a_time);
  note_receiver()(message);
}

}  // namespace host
}  // namespace engram
