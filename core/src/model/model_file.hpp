// What a model puts in its file. docs/model-format.md describes it.
#pragma once

#include "model/model_data.hpp"

namespace engram::host {

constexpr int format_version = 1;

std::shared_ptr<ModelData> read_model(const std::string& path);
void write_model(const std::string& path, const ModelData& model);

}  // namespace engram::host
