#include "inputs/list_file.hpp"

#include "inputs/list_layout.hpp"
#include "system/files.hpp"
#include "system/unicode.hpp"

#include <engram/limits.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace engram::host {
namespace {

std::string folder_of(const std::string& path) { return path.substr(0, path.rfind('/') + 1); }

void check_length(std::string_view file) {
  for (const char line_end : {'\n', '\r'}) {
    Index lines = 0;
    for (std::size_t at = file.find(line_end); at != std::string_view::npos; at = file.find(line_end, at + 1)) {
      if (++lines <= limits::list_rows + 1) continue;  // and a header
      throw Error(fmt::format("the list has more rows than the limit of {}. Split it.", limits::list_rows));
    }
  }
}

ListRow row_of(const Cells& cells, const ListLayout& layout, const ListFolder& folder) {
  if (!layout.header.empty() && cells.size() > layout.header.size()) {
    throw Error(fmt::format("it has {} cells and the header has {}. Put quotes around a cell that holds a '{}'.",
                            cells.size(), layout.header.size(), layout.separator));
  }
  const auto cell = [&](std::optional<std::size_t> column) {
    return column && *column < cells.size() ? cells[*column] : std::string();
  };
  const std::string path = cell(layout.path);
  const std::string response = cell(layout.response);
  if (path.empty()) throw Error(fmt::format("there is no path in column {}.", layout.path + 1));
  return {folder.path_of(path), cell(layout.label), response.empty() ? "" : folder.path_of(response)};
}

}  // namespace

std::vector<ListRow> parse_list(std::string_view file, const std::string& its_folder) {
  if (file.starts_with("PK\3\4")) throw Error("it is a workbook or an archive, not a CSV list. Save it as CSV.");
  check_length(file);
  const std::string text = utf8_text(file);
  const ListFolder folder(its_folder);
  const ListLayout layout = find_layout(text, folder);

  std::vector<ListRow> rows;
  std::size_t number = 0;
  each_csv_row(text, layout.separator, [&](const Cells& cells) {
    if (number++ >= layout.first_row && cells != layout.header && !is_blank_or_comment(cells, folder)) {
      rows.push_back(row_of(cells, layout, folder));
    }
    return true;
  });
  return rows;
}

bool starts_like_list(const std::string& path) {
  try {
    return lists_files(utf8_text(read_file(path, limits::list_bytes).text), ListFolder(folder_of(path)));
  } catch (const Error&) {
    return false;
  }
}

std::vector<ListRow> read_list(const std::string& path) {
  return parse_list(read_file(path, limits::list_bytes).text, folder_of(path));
}

}  // namespace engram::host
