// Small pictures of a sample, as data: URIs.
#pragma once

#include <engram/sdk/sample.hpp>

#include <map>
#include <optional>

// `input`, and whichever of `overlay`, `result`, `truth` and `difference` the sample's arrays allow.
std::map<std::string, std::string> thumbnails(const engram::Sample& sample);

// Decodes into `scratch`. Empty if the file can no longer be read.
std::optional<std::string> thumbnail_of_file(const std::string& path, const engram::Store& scratch);
