#include "model/record_data.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>

namespace engram {
namespace host {
namespace {

Json element_json(const Array& element, const ModelData& model) {
  double number = element.number();
  if (!std::isfinite(number)) return nullptr;
  switch (element.type()) {
    case Type::flag:
      return number != 0;
    case Type::label:
      if (number < 0 || number >= static_cast<double>(model.labels.size())) return nullptr;
      return model.labels[static_cast<std::size_t>(number)];
    case Type::source: {
      const auto path = model.sources.paths.find(static_cast<std::int32_t>(number));
      return path == model.sources.paths.end() ? Json() : Json(path->second);
    }
    case Type::f32: {
      // With the digits that a float has, and no more.
      const std::string digits = fmt::format("{}", static_cast<float>(number));
      std::from_chars(digits.data(), digits.data() + digits.size(), number);
      return number;
    }
    case Type::f64:
      return number;
    case Type::i64:
      return element.values<Index>()[0];
    default:
      return static_cast<Index>(number);
  }
}

Json array_json(const Array& array, const ModelData& model) {
  const int rank = array.shape().rank();
  if (array.type() == Type::text && rank <= 1) return array.text();
  if (rank == 0) return element_json(array, model);
  Json rows = Json::array();
  for (Index row = 0; row < array.rows(); ++row) rows.push_back(array_json(array[row], model));
  return rows;
}

const Json& field_of(const Record& record, const std::string& name) {
  static const Json null;
  const auto found = record.data().fields.find(name);
  return found == record.data().fields.end() ? null : *found;
}

}  // namespace

Record make_record(Json fields, Store arrays) {
  return Record(std::make_shared<Record::Data>(Record::Data{std::move(fields), std::move(arrays)}));
}

std::string json_text(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

Json field_json(const Store& store, const std::string& name, const ModelData& model) {
  if (const Array array = store.find(name)) return array_json(array, model);
  Json rows;
  for (const auto& [column, tensor] : store.arrays) {
    if (!column.starts_with(name) || column[name.size()] != '.') continue;
    if (rows.is_null()) rows = Json::array();
    for (Index row = 0; row < tensor.view.rows(); ++row)
      rows[row][column.substr(name.size() + 1)] = array_json(tensor.view[row], model);
  }
  return rows;
}

Json store_json(const Store& store, const ModelData& model) {
  Json fields = Json::object();
  for (const auto& [column, tensor] : store.arrays) {
    const std::string name = column.substr(0, column.find('.'));
    if (!fields.contains(name)) fields[name] = field_json(store, name, model);
  }
  return fields;
}

}  // namespace host

std::optional<std::string> Record::text(const std::string& field) const {
  const host::Json& value = host::field_of(*this, field);
  return value.is_string() ? std::optional(value.get<std::string>()) : std::nullopt;
}

std::optional<double> Record::number(const std::string& field) const {
  const host::Json& value = host::field_of(*this, field);
  return value.is_number() ? std::optional(value.get<double>()) : std::nullopt;
}

std::optional<bool> Record::flag(const std::string& field) const {
  const host::Json& value = host::field_of(*this, field);
  return value.is_boolean() ? std::optional(value.get<bool>()) : std::nullopt;
}

Array Record::array(const std::string& name) const { return data_->arrays.find(name); }

std::string Record::json() const { return host::json_text(data_->fields); }

}  // namespace engram
