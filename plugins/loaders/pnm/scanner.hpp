#pragma once

#include "support/decoding/bytes.hpp"

#include <algorithm>
#include <charconv>

namespace engram {

// Takes words from the front of Netpbm text, passing over blanks and comments.
struct Scanner {
  static constexpr std::string_view blanks = " \t\r\n\v\f";
  std::string_view rest;

  void skip_to(std::size_t position) { rest.remove_prefix(std::min(position, rest.size())); }
  void skip_blanks() {
    for (skip_to(rest.find_first_not_of(blanks)); rest.starts_with('#'); skip_to(rest.find_first_not_of(blanks))) {
      skip_to(rest.find_first_of("\r\n"));
    }
  }

  std::string_view word(std::size_t longest = std::string_view::npos) {
    skip_blanks();
    if (rest.empty()) refuse_as_cut("PNM image");
    const std::string_view start = rest.substr(0, longest);
    const std::string_view found = start.substr(0, start.find_first_of(" \t\r\n\v\f#"));
    skip_to(found.size());
    return found;
  }

  std::uint32_t number(std::size_t most_digits = std::string_view::npos) {
    const std::string_view digits = word(most_digits);
    std::uint32_t value = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
    if (error != std::errc() || end != digits.data() + digits.size()) {
      refuse_as_damaged("PNM image", "a number is malformed");
    }
    return value;
  }
};

}  // namespace engram
