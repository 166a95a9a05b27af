// Standard output is for results; standard error for messages and progress.
#pragma once

#include <engram/inputs.hpp>

#include <string>

namespace engram::cli {

void print_results(const std::string& text);
// Throws if the results could not be written.
void flush_results();

void print_message(const std::string& message);
// One message for each line.
void print_error(const std::string& lines);

// Shows a line of progress once work has lasted a while, if standard error is a terminal.
Progress progress_line(const std::string& verb);

}  // namespace engram::cli
