// Works out a list's separator, header and columns from its first rows, and from which of their cells name files.
#pragma once

#include "inputs/csv.hpp"
#include "inputs/list_folder.hpp"

#include <optional>

namespace engram::host {

struct ListLayout {
  char separator = ',';
  std::size_t first_row = 0;  // titles and the header come before it
  Cells header;
  std::size_t path = 0;
  std::optional<std::size_t> label;
  std::optional<std::size_t> response;
};

ListLayout find_layout(std::string_view text, const ListFolder& folder);

// Whether most of the first rows name a file.
bool lists_files(std::string_view text, const ListFolder& folder);

bool is_blank_or_comment(const Cells& row, const ListFolder& folder);

}  // namespace engram::host
