// Prints records as a table, JSON lines or CSV.
#pragma once

#include <engram/record.hpp>

#include <string>
#include <vector>

namespace engram::cli {

enum class Format : std::uint8_t { table, jsonl, csv };

// Rows with the same fields. A table is printed a page at a time, so that memory stays flat.
class Printer {
 public:
  explicit Printer(Format format) : format_(format) {}

  void print(const Record& record);
  // Call at the end, and whenever the reader is waiting.
  void flush();

 private:
  struct Column {
    std::string name;
    std::size_t width = 0;  // zero while it has been empty
  };
  using Row = std::vector<std::string>;

  std::string table_line(const Row& row) const;

  Format format_;
  std::vector<Column> columns_;
  std::vector<Row> page_;
};

// One record about a whole job. As a table it is a line for each field, and a table for each list of rows.
void print_summary(const Record& summary, Format format);

}  // namespace engram::cli
