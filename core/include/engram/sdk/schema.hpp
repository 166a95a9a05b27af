// A plugin declares its options, inputs and outputs once, in describe(). Validation, --set, help, the reference page
// and the model's resolved pipeline all come from that.
#pragma once

#include <engram/sdk/host.hpp>

#include <limits>
#include <optional>
#include <string>

namespace engram {

// Binds a bool, integer, floating-point or std::string member. A std::optional member is "auto" while empty; what the
// plugin assigns to it while learning is recorded in the model's pipeline.
template <class Member>
class Option {
 public:
  Option(engram_schema* schema, const char* name, Member& member, const char* help) : schema_(schema), member_(member) {
    raw_.size = sizeof raw_;
    raw_.name = name;
    raw_.help = help;
    raw_.least = -std::numeric_limits<double>::infinity();
    raw_.most = std::numeric_limits<double>::infinity();
  }
  Option(const Option&) = delete;
  Option& operator=(const Option&) = delete;
  // The declaration is complete at the end of its statement, and the member then has the user's value.
  ~Option() { exchange(member_); }

  Option& at_least(double least) {
    raw_.least = least;
    return *this;
  }
  Option& between(double least, double most) {
    raw_.most = most;
    return at_least(least);
  }
  // As "a|b|c".
  Option& one_of(const char* choices) {
    raw_.choices = choices;
    return *this;
  }
  // May be changed on a trained model.
  Option& adjustable() { return flag(ENGRAM_OPTION_ADJUSTABLE); }
  // Named as the remedy when a job does not fit in memory.
  Option& sets_size() { return flag(ENGRAM_OPTION_SETS_SIZE); }
  // A path, looked for beside the pipeline file first.
  Option& file() { return flag(ENGRAM_OPTION_IS_FILE); }

 private:
  Option& flag(std::uint32_t bit) {
    raw_.flags |= bit;
    return *this;
  }

  template <class T>
  void exchange(std::optional<T>& member) {
    flag(ENGRAM_OPTION_MAY_BE_AUTO);
    raw_.is_auto = !member;
    T value = member.value_or(T{});
    exchange(value);
    member = raw_.is_auto != 0 ? std::nullopt : std::optional<T>(value);
  }
  void exchange(std::string& member) {
    raw_.type = ENGRAM_OPTION_TEXT;
    raw_.text = member.c_str();
    detail::host->option(schema_, &raw_);
    member = raw_.text;
  }
  template <class T>
  void exchange(T& member) {
    raw_.type = std::is_integral_v<T> ? ENGRAM_OPTION_INTEGER : ENGRAM_OPTION_NUMBER;
    if constexpr (std::is_same_v<T, bool>) raw_.type = ENGRAM_OPTION_FLAG;
    raw_.number = static_cast<double>(member);
    detail::host->option(schema_, &raw_);
    member = static_cast<T>(raw_.number);
  }

  engram_schema* schema_;
  Member& member_;
  engram_option raw_{};
};

class Schema {
 public:
  explicit Schema(engram_schema* raw) : raw_(raw) {}

  template <class Member>
  Option<Member> option(const char* name, Member& member, const char* help) {
    return {raw_, name, member, help};
  }

  // An array that an earlier stage must, or may, provide. `key` needs no declaring.
  void input(const char* name, const char* help) { port(ENGRAM_PORT_INPUT, name, help); }
  void optional_input(const char* name, const char* help) { port(ENGRAM_PORT_OPTIONAL_INPUT, name, help); }
  // An array for later stages.
  void pattern(const char* name, const char* help) { port(ENGRAM_PORT_PATTERN, name, help); }
  // An array that also goes into the record; NaN or an absent array is null. Arrays "name.column" make a list of rows.
  void field(const char* name, const char* help) { port(ENGRAM_PORT_FIELD, name, help); }
  // An entry of the record's `files`.
  void file(const char* name, const char* help) { port(ENGRAM_PORT_FILE, name, help); }

 private:
  void port(std::int32_t kind, const char* name, const char* help) { detail::host->port(raw_, kind, name, help); }

  engram_schema* raw_;
};

}  // namespace engram
