#include "cli/printer.hpp"

#include "cli/terminal.hpp"
#include "model/record_data.hpp"
#include "system/text.hpp"

#include <csv.h>
#include <fmt/format.h>

#include <algorithm>

namespace engram::cli {
namespace {

using host::Json;

constexpr std::size_t rows_per_page = 256;

std::string csv_cell(const Json& value) {
  if (value.is_null()) return "";
  if (value.is_number() || value.is_boolean()) return value.dump();
  std::string text = host::printable(value.is_string() ? value.get<std::string>() : host::json_text(value), "\n");
  // A spreadsheet would take these for the start of a formula.
  if (host::trimmed(text).find_first_of("=+-@") == 0 && text != "-") text.insert(0, "'");
  if (text.find_first_of(",;\"\n") == std::string::npos) return text;
  std::string quoted(csv_write(nullptr, 0, text.data(), text.size()), '\0');
  csv_write(quoted.data(), quoted.size(), text.data(), text.size());
  return quoted;
}

std::string table_cell(const Json& value, std::string_view separator = "; ") {
  if (value.is_null()) return "";
  if (value.is_string()) return host::printable(value.get<std::string>());
  if (value.is_boolean()) return value.get<bool>() ? "yes" : "no";
  if (value.is_number_float())
    return fmt::format(fmt::runtime(std::abs(value.get<double>()) < 1000 ? "{:.4g}" : "{:.0f}"), value.get<double>());
  if (value.is_number()) return value.dump();
  std::vector<std::string> parts;
  for (const Json& part : value) parts.push_back(table_cell(part, " "));
  if (value.is_array() && !value.empty() && value.front().is_primitive())
    separator = value.front().is_number() ? "," : ", ";
  return host::joined(parts, separator);
}

// Text of several lines, such as a glyph, is shown whole under its row.
std::string table_cell_or_block(const std::string& name, const Json& value) {
  const bool is_block = value.is_string() && value.get_ref<const std::string&>().ends_with('\n');
  if (is_block && name != "path") return host::printable(value.get<std::string>(), "\n");
  return table_cell(value, value.is_object() ? "  " : "; ");
}

std::size_t width_of(const std::string& text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; });
}

}  // namespace

void Printer::print(const Record& record) {
  if (format_ == Format::jsonl) {
    // As ASCII, so that no control character reaches a terminal.
    print_results(record.data().fields.dump(-1, ' ', true, Json::error_handler_t::replace) + '\n');
    return;
  }
  const Json& fields = record.data().fields;
  if (columns_.empty()) {
    Row names;
    for (const auto& [name, value] : fields.items()) {
      columns_.push_back({name});
      names.push_back(csv_cell(name));
    }
    if (format_ == Format::csv) print_results(host::joined(names, ",") + '\n');
  }
  Row row;
  for (const Column& column : columns_) {
    const Json value = fields.value(column.name, Json());
    row.push_back(format_ == Format::csv ? csv_cell(value) : table_cell_or_block(column.name, value));
  }
  if (format_ == Format::csv)
    print_results(host::joined(row, ",") + '\n');
  else
    page_.push_back(std::move(row));
  if (page_.size() == rows_per_page) flush();
}

std::string Printer::table_line(const Row& row) const {
  std::string line;
  std::string blocks;
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    const bool is_block = row[i].ends_with('\n');
    if (is_block) blocks += row[i] + '\n';
    if (columns_[i].width == 0) continue;
    const std::string cell = row[i].empty() || is_block ? "-" : row[i];
    line += cell + std::string(columns_[i].width - width_of(cell) + 2, ' ');
  }
  line.erase(line.find_last_not_of(' ') + 1);
  return line + '\n' + blocks;
}

void Printer::flush() {
  bool has_new_column = false;
  Row names;
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    Column& column = columns_[i];
    names.push_back(host::printable(column.name));
    for (const Row& row : page_) {
      if (row[i].empty() || row[i].ends_with('\n')) continue;
      has_new_column = has_new_column || column.width == 0;
      column.width = std::max({column.width, width_of(names.back()), width_of(row[i])});
    }
  }
  if (has_new_column) print_results(table_line(names));
  for (const Row& row : page_) print_results(table_line(row));
  page_.clear();
  flush_results();
}

void print_summary(const Record& summary, Format format) {
  if (format != Format::table) {
    Printer(format).print(summary);
    return;
  }
  const Json& fields = summary.data().fields;
  const auto is_rows = [](const Json& value) {
    return value.is_array() && !value.empty() && value.front().is_object();
  };
  const auto title = [](std::string name) {
    std::ranges::replace(name, '_', ' ');
    return host::printable(name);
  };
  std::size_t width = 0;
  for (const auto& [name, value] : fields.items()) width = std::max(width, name.size());
  for (const auto& [name, value] : fields.items()) {
    if (!is_rows(value) && !value.empty())
      print_results(fmt::format("{:{}}  {}\n", title(name), width, table_cell(value)));
  }
  for (const auto& [name, value] : fields.items()) {
    if (!is_rows(value)) continue;
    print_results("\n" + title(name) + ":\n");
    Printer rows(format);
    for (const Json& row : value) rows.print(host::make_record(row));
    rows.flush();
  }
}

}  // namespace engram::cli
