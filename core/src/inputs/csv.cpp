#include "inputs/csv.hpp"

#include "system/text.hpp"

#include <engram/error.hpp>

#include <csv.h>

#include <algorithm>

namespace engram::host {
namespace {

constexpr std::size_t longest_row = 1 << 20;

// Collects one row. It is fed a line at a time, so that nothing is thrown from within libcsv.
class RowParser {
 public:
  Cells cells;

  explicit RowParser(char separator) {
    csv_init(&parser_, CSV_REPALL_NL);
    csv_set_delim(&parser_, separator);
    csv_set_blk_size(&parser_, longest_row / 16);
  }
  RowParser(const RowParser&) = delete;
  RowParser& operator=(const RowParser&) = delete;
  ~RowParser() { csv_free(&parser_); }

  // False if the line ends inside quotes.
  bool ends_row(std::string_view line) {
    const auto add_cell = [](void* text, std::size_t size, void* self) {
      static_cast<RowParser*>(self)->cells.emplace_back(trimmed({static_cast<const char*>(text), size}));
    };
    const auto end_row = [](int, void* self) { static_cast<RowParser*>(self)->ended_ = true; };
    ended_ = false;
    for (const std::string_view part : {line, std::string_view("\n")}) {
      if (csv_parse(&parser_, part.data(), part.size(), add_cell, end_row, this) != part.size()) throw std::bad_alloc();
    }
    return ended_;
  }

 private:
  csv_parser parser_{};
  bool ended_ = false;
};

std::string_view take_line(std::string_view& text) {
  const std::string_view line(text.begin(), std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; }));
  text.remove_prefix(line.size());
  text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(text.size(), 1));
  return line;
}

void read_row(std::string_view& text, RowParser& parser) {
  parser.cells.clear();
  for (const char* start = text.data();;) {
    const std::string_view line = take_line(text);
    if (static_cast<std::size_t>(text.data() - start) > longest_row) {
      throw Error("it is longer than the limit of 1 MB. Look for a quote that is not closed.");
    }
    if (parser.ends_row(line)) break;
    if (text.empty()) throw Error("a quote is not closed.");
  }
  while (!parser.cells.empty() && parser.cells.back().empty()) parser.cells.pop_back();
}

}  // namespace

void each_csv_row(std::string_view text, char separator, const std::function<bool(const Cells&)>& take) {
  RowParser parser(separator);
  for (std::size_t number = 1; !text.empty(); ++number) {
    try {
      read_row(text, parser);
      if (!take(parser.cells)) return;
    } catch (const Error& error) {
      throw Error("row " + std::to_string(number) + ": " + error.what());
    }
  }
}

}  // namespace engram::host
