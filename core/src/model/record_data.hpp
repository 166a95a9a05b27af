// Records as JSON.
#pragma once

#include "inputs/item.hpp"
#include "model/model_data.hpp"

#include <nlohmann/json.hpp>

namespace engram::host {
using Json = nlohmann::ordered_json;
}

struct engram::Record::Data {
  host::Json fields;
  host::Store arrays;
};

namespace engram::host {

Record make_record(Json fields, Store arrays = {});

// One line; bytes that are not UTF-8 are replaced.
std::string json_text(const Json& json);

// The array `name`, or the rows made of the arrays "name.column"; null if there is neither.
Json field_json(const Store& store, const std::string& name, const ModelData& model);

// Every array of a store, as field_json gives it.
Json store_json(const Store& store, const ModelData& model);

}  // namespace engram::host
