// Text for messages.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace engram::host {

std::string lower_case(std::string_view text);
std::string_view trimmed(std::string_view text);
std::vector<std::string> split(std::string_view text, char separator);
std::string joined(const std::vector<std::string>& words, std::string_view separator = ", ");

// " Did you mean 'x'?", with the nearest of `names`; or the names themselves, if none is near.
std::string suggestion(std::string_view wrong, const std::vector<std::string>& names);

// With control characters written as \xNN, so that a terminal only displays them. Keeps `allowed` ones.
std::string printable(std::string_view text, std::string_view allowed = "");

// With the bytes that are not UTF-8 written as \xNN, so that different names stay different.
std::string valid_utf8(std::string_view text);

// As "12.3 MB".
std::string size_text(double bytes);

// Passes a message to the receiver given to engram::on_note.
void note(const std::string& message);

}  // namespace engram::host
