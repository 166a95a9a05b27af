#include "inputs/list_layout.hpp"

#include "system/text.hpp"

#include <engram/error.hpp>

#include <algorithm>
#include <cctype>
#include <filesystem>

namespace engram::host {
namespace {

constexpr std::size_t rows_examined = 40;
constexpr std::size_t columns_examined = 256;

// Column names, the most telling first, in lower case and without spaces or punctuation.
constexpr std::string_view path_names =
    "path key filepath imagepath file filename imagefile image img photo picture input";
constexpr std::string_view label_names = "label labels class classname category person subject identity name target";
constexpr std::string_view response_names = "response responsepath target output";

bool names_file(const std::string& cell, const ListFolder& folder) {
  std::error_code absent;
  return !cell.empty() && std::filesystem::is_regular_file(folder.path_of(cell), absent);
}

// So that a row whose file is missing is reported, not taken for a title.
bool looks_like_path(std::string_view cell) {
  const std::size_t mark = cell.find_last_of("./\\");
  if (mark == std::string_view::npos || mark + 1 == cell.size()) return false;
  if (cell[mark] != '.') return cell.find(' ') == std::string_view::npos;
  return std::isalpha(static_cast<unsigned char>(cell[mark + 1])) != 0 &&
         cell.find(' ', mark) == std::string_view::npos;
}

// The first rows, as one separator divides them.
struct Preview {
  char separator;
  std::vector<Cells> rows{};
  std::vector<int> files_in_column{};
  int rows_with_files = 0;
  int divided_rows = 0;

  int files_in(std::size_t column) const { return column < files_in_column.size() ? files_in_column[column] : 0; }
};

Preview preview_of(std::string_view text, char separator, const ListFolder& folder) {
  Preview preview{separator};
  std::size_t filled_rows = 0;
  const auto take = [&](const Cells& row) {
    if (is_blank_or_comment(row, folder)) {
      preview.rows.emplace_back();
      return true;
    }
    const std::size_t columns = std::min(row.size(), columns_examined);
    preview.files_in_column.resize(std::max(preview.files_in_column.size(), columns));
    bool has_file = false;
    for (std::size_t column = 0; column < columns; ++column) {
      if (!names_file(row[column], folder)) continue;
      ++preview.files_in_column[column];
      has_file = true;
    }
    preview.rows_with_files += has_file ? 1 : 0;
    preview.divided_rows += row.size() > 1 && separator != ' ' ? 1 : 0;
    preview.rows.push_back(row);
    return ++filled_rows < rows_examined;
  };
  try {
    each_csv_row(text, separator, take);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): if this separator is the one, reading the list reports it
  }
  return preview;
}

Preview best_preview(std::string_view text, const ListFolder& folder) {
  std::vector<Preview> previews;
  for (const char separator : std::string_view(";\t,| ")) previews.push_back(preview_of(text, separator, folder));
  return *std::ranges::max_element(
      previews, {}, [](const Preview& preview) { return std::pair(preview.rows_with_files, preview.divided_rows); });
}

template <class Suits>
std::optional<std::size_t> named_column(const Cells& header, std::string_view names, const Suits& suits) {
  Cells plain;
  for (const std::string& cell : header) {
    std::erase_if(plain.emplace_back(lower_case(cell)),
                  [](unsigned char letter) { return letter < 0x80 && std::isalnum(letter) == 0; });
  }
  for (const std::string& name : split(names, ' ')) {
    for (std::size_t column = 0; column < plain.size(); ++column) {
      if (plain[column] == name && suits(column)) return column;
    }
  }
  return {};
}

// The list starts at the first row with a path. The header is the last row before it that is not just a title.
void find_header(const Preview& preview, const ListFolder& folder, ListLayout& layout) {
  const auto is_path = [&](const std::string& cell) { return looks_like_path(cell) || names_file(cell, folder); };
  const auto any_column = [](std::size_t) { return true; };
  for (std::size_t number = 0; number < preview.rows.size(); ++number) {
    const Cells& row = preview.rows[number];
    if (std::ranges::any_of(row, is_path)) {
      layout.first_row = number;
      return;
    }
    if (named_column(row, path_names, any_column)) {
      layout.header = row;
      layout.first_row = number + 1;
      return;
    }
    if (row.size() > 1) layout.header = row;
  }
  layout.header.clear();
}

std::size_t path_column(const Preview& preview, const ListLayout& layout) {
  const auto holds_paths = [&](std::size_t column) {
    return preview.rows_with_files == 0 || preview.files_in(column) > 0;
  };
  if (const auto named = named_column(layout.header, path_names, holds_paths)) return *named;
  for (std::size_t column = 0; column < preview.files_in_column.size(); ++column) {
    if (holds_paths(column)) return column;
  }
  return 0;
}

void find_columns(const Preview& preview, ListLayout& layout) {
  layout.path = path_column(preview, layout);
  const auto holds_files = [&](std::size_t column) { return column != layout.path && preview.files_in(column) > 0; };
  const auto spare = [&](std::size_t column) { return column != layout.path && column != layout.response; };
  layout.response = named_column(layout.header, "response", spare);
  if (!layout.response) layout.response = named_column(layout.header, response_names, holds_files);
  layout.label = named_column(layout.header, label_names, spare);

  std::vector<std::size_t> others;
  for (std::size_t column = 0; column < preview.files_in_column.size(); ++column) {
    const bool nameless = !layout.header.empty() && (column >= layout.header.size() || layout.header[column].empty());
    if (!spare(column) || column == layout.label || nameless) continue;
    if (!holds_files(column)) {
      others.push_back(column);
    } else if (!layout.response && !layout.label) {
      layout.response = column;
    }
  }
  if (layout.label || others.empty()) return;
  if (others.size() > 1 && !layout.header.empty()) {
    throw Error("it is not clear which column holds the labels (" + joined(layout.header) +
                "). Name one 'label'; it may be empty.");
  }
  const auto after_path = std::ranges::upper_bound(others, layout.path);
  layout.label = after_path != others.end() ? *after_path : others.back();
}

}  // namespace

bool is_blank_or_comment(const Cells& row, const ListFolder& folder) {
  if (row.empty()) return true;
  if (!row[0].starts_with('#') || (row[0] == "#" && row.size() > 1)) return false;  // "#" heads a column of numbers
  // "#1,a.png" is a label and a path; "# a.png,b.png" is a pair that is commented out.
  return row[0].starts_with("# ") || looks_like_path(row[0])
             ? !names_file(row[0], folder)
             : std::ranges::none_of(row, [&](const std::string& cell) { return names_file(cell, folder); });
}

bool lists_files(std::string_view text, const ListFolder& folder) {
  const Preview preview = best_preview(text, folder);
  const auto filled_rows = std::ranges::count_if(preview.rows, [](const Cells& row) { return !row.empty(); });
  return filled_rows > 0 && preview.rows_with_files >= (filled_rows + 1) / 2;
}

ListLayout find_layout(std::string_view text, const ListFolder& folder) {
  // Excel's way to state the separator. The line is then passed over like a title.
  const bool stated = text.starts_with("sep=") && text.find_first_of("\r\n") == 5;
  const Preview preview = stated ? preview_of(text, text[4], folder) : best_preview(text, folder);
  ListLayout layout;
  layout.separator = preview.separator;
  find_header(preview, folder, layout);
  find_columns(preview, layout);
  return layout;
}

}  // namespace engram::host
