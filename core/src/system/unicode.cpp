#include "system/unicode.hpp"

#include "system/text.hpp"

#include <engram/error.hpp>

#include <iconv.h>
#include <utf8proc.h>

#include <algorithm>
#include <cstdint>
#include <memory>

namespace engram::host {
namespace {

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; });
}

std::string normalised(std::string_view text, int options) {
  const std::string valid = valid_utf8(text);
  std::uint8_t* bytes = nullptr;
  const auto length = utf8proc_map(reinterpret_cast<const std::uint8_t*>(valid.data()), std::ssize(valid), &bytes,
                                   static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE | options));
  const std::unique_ptr<std::uint8_t, decltype(&std::free)> owner(bytes, std::free);
  if (length < 0) throw Error(utf8proc_errmsg(length));
  return {bytes, bytes + length};
}

}  // namespace

std::string composed(std::string_view text) { return is_ascii(text) ? std::string(text) : normalised(text, 0); }

std::string folded(std::string_view text) {
  return is_ascii(text) ? lower_case(text) : normalised(text, UTF8PROC_CASEFOLD);
}

std::string utf8_text(std::string_view file) {
  const bool wide = file.starts_with("\xFF\xFE") || file.starts_with("\xFE\xFF");
  if (file.starts_with("\xEF\xBB\xBF")) file.remove_prefix(3);
  std::string text(wide ? file.size() / 2 * 3 : file.size(), '\0');
  if (file.empty()) return text;

  iconv_t converter = iconv_open("UTF-8", wide ? "UTF-16" : "UTF-8");
  if (reinterpret_cast<std::intptr_t>(converter) == -1)
    throw Error("this system cannot convert UTF-16. Save the file as UTF-8.");
  char* in = const_cast<char*>(file.data());
  char* out = text.data();
  std::size_t unread = file.size();
  std::size_t room = text.size();
  iconv(converter, &in, &unread, &out, &room);
  iconv_close(converter);

  const std::size_t length = std::min(text.size() - room, text.find('\0'));
  const bool whole = unread == 0 && length == text.size() - room;
  text.resize(length);
  if (whole) return text;
  throw Error("line " + std::to_string(std::ranges::count(text, '\n') + 1) +
              " is not UTF-8 text. Save the file as UTF-8 (in a spreadsheet, as \"CSV UTF-8\").");
}

}  // namespace engram::host
