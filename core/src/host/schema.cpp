#include "host/schema.hpp"

#include "system/files.hpp"
#include "system/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace engram::host {
namespace {

constexpr double largest_integer = 2147483647;

std::optional<Value> as_number(const OptionInfo& option, const std::string& text) {
  double number = 0;
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (failure != std::errc() || end != text.data() + text.size() || !std::isfinite(number)) return std::nullopt;
  if (option.type == ENGRAM_OPTION_INTEGER && (number != std::floor(number) || std::abs(number) > largest_integer))
    return std::nullopt;
  if (number < option.least || number > option.most) return std::nullopt;
  return number;
}

// Empty if the option does not accept the text.
std::optional<Value> accepted(const OptionInfo& option, const std::string& text) {
  const std::string word = lower_case(trimmed(text));
  if (option.type == ENGRAM_OPTION_FLAG) {
    if (word == "true" || word == "yes" || word == "on" || word == "1") return true;
    if (word == "false" || word == "no" || word == "off" || word == "0") return false;
    return std::nullopt;
  }
  if (option.type != ENGRAM_OPTION_TEXT) return as_number(option, word);
  if (option.choices.empty()) return text;
  const auto choice = std::ranges::find(option.choices, word, lower_case);
  return choice != option.choices.end() ? std::optional<Value>(*choice) : std::nullopt;
}

// Returns the complaint, if the value is refused.
std::string assign(OptionInfo& option, std::string text, const std::string& folder) {
  if ((option.flags & ENGRAM_OPTION_MAY_BE_AUTO) != 0 && lower_case(text) == "auto") {
    option.value.reset();
    return "";
  }
  if ((option.flags & ENGRAM_OPTION_IS_FILE) != 0 && !text.empty()) {
    std::error_code absent;
    for (const fs::path& path : {fs::path(folder) / text, fs::path(text)}) {
      if (!fs::is_regular_file(path, absent)) continue;
      text = fs::absolute(path).lexically_normal();
      break;
    }
  }
  const std::optional<Value> value = accepted(option, text);
  if (!value) return fmt::format("{} is '{}', but must be {}.", option.name, text, option.rule());
  option.value = value;
  return "";
}

OptionInfo read_declaration(const engram_option& raw) {
  OptionInfo option{raw.name,  raw.help, raw.type,    raw.flags, split(raw.choices != nullptr ? raw.choices : "", '|'),
                    raw.least, raw.most, std::nullopt};
  if (raw.is_auto != 0) return option;
  if (raw.type == ENGRAM_OPTION_TEXT) {
    option.value = std::string(raw.text != nullptr ? raw.text : "");
  } else if (raw.type == ENGRAM_OPTION_FLAG) {
    option.value = raw.number != 0;
  } else {
    // 0.1F is shown as 0.1, not as 0.10000000149.
    const auto narrow = static_cast<float>(raw.number);
    const std::string digits = fmt::format("{}", narrow);
    double number = raw.number;
    if (narrow == number && raw.type == ENGRAM_OPTION_NUMBER)
      std::from_chars(digits.data(), digits.data() + digits.size(), number);
    option.value = number;
  }
  return option;
}

}  // namespace

std::string value_text(const Value& value) {
  return std::visit([](const auto& held) { return fmt::format("{}", held); }, value);
}

std::string OptionInfo::value_text() const { return value ? host::value_text(*value) : "auto"; }

std::string OptionInfo::rule() const {
  constexpr std::array nouns{"true or false", "a whole number", "a number", "text"};
  std::string text = choices.empty() ? nouns.at(type) : "one of " + joined(choices);
  if ((flags & ENGRAM_OPTION_IS_FILE) != 0) text = "a file";
  if (std::isfinite(least))
    text += std::isfinite(most) ? fmt::format(" from {} to {}", least, most) : fmt::format(" from {}", least);
  return (flags & ENGRAM_OPTION_MAY_BE_AUTO) != 0 ? text + ", or auto" : text;
}

}  // namespace engram::host

void engram_schema::declare(engram_option& option) {
  auto& declared = options.emplace_back(engram::host::read_declaration(option));
  if (given == nullptr) return;
  const auto setting =
      std::ranges::find_if(given->options, [&](const auto& pair) { return pair.first == declared.name; });
  if (setting == given->options.end()) return;

  const std::string refusal = engram::host::assign(declared, engram::host::value_text(setting->second), folder);
  if (complaint.empty()) complaint = refusal;
  option.is_auto = declared.value ? 0 : 1;
  if (!declared.value) return;
  if (const auto* text = std::get_if<std::string>(&*declared.value)) option.text = text->c_str();
  if (const auto* number = std::get_if<double>(&*declared.value)) option.number = *number;
  if (const auto* flag = std::get_if<bool>(&*declared.value)) option.number = *flag ? 1 : 0;
}

const engram::host::OptionInfo* engram_schema::option(const std::string& name) const {
  const auto found = std::ranges::find(options, name, &engram::host::OptionInfo::name);
  return found == options.end() ? nullptr : &*found;
}

std::vector<std::string> engram_schema::names(int port_kind) const {
  std::vector<std::string> found;
  for (const auto& port : ports) {
    if (port.kind == port_kind) found.push_back(port.name);
  }
  return found;
}
