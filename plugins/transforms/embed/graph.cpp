#include "graph.hpp"

#include <engram/error.hpp>

#include <fmt/ranges.h>
#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>

#include <algorithm>
#include <set>

namespace embed {
namespace {

using Message = std::string_view;
using Names = std::set<std::string_view>;
using protozero::pbf_wire_type;
using Field = protozero::pbf_tag_type;

// Field numbers from onnx.proto.
constexpr Field model_graph = 7;
constexpr Field graph_node = 1, graph_initializer = 5, graph_input = 11, graph_output = 12, graph_value_info = 13;
constexpr Field node_input = 1, node_output = 2, node_attribute = 5, attribute_graph = 6;
constexpr Field tensor_name = 8, tensor_external_data = 13, entry_key = 1, entry_value = 2;
constexpr Field value_name = 1, value_type = 2, type_tensor = 1, type_shape = 2, shape_dimension = 1,
                dimension_value = 1;

Message next_message(protozero::pbf_reader& reader) {
  const auto view = reader.get_view();
  return {view.data(), view.size()};
}

// Every value of a field that holds text or messages.
std::vector<Message> all(Message message, Field field) {
  std::vector<Message> values;
  protozero::pbf_reader reader(message.data(), message.size());
  while (reader.next(field, pbf_wire_type::length_delimited)) values.push_back(next_message(reader));
  return values;
}

Message one(Message message, Field field) {
  const std::vector<Message> values = all(message, field);
  return values.empty() ? "" : values.back();
}

// Copies a message, less the text and message fields that `drop` picks.
template <class Drop>
void copy_except(Message message, std::string& to, const Drop& drop) {
  protozero::pbf_reader reader(message.data(), message.size());
  for (const char* start = message.data(); reader.next(); start = reader.data().data()) {
    const Field field = reader.tag();
    if (reader.wire_type() != pbf_wire_type::length_delimited) {
      reader.skip();
    } else if (drop(field, next_message(reader))) {
      continue;
    }
    to.append(start, reader.data().data());
  }
}

bool makes_any(Message node, const Names& names) {
  return std::ranges::any_of(all(node, node_output),
                             [&](Message name) { return !name.empty() && names.contains(name); });
}

// The bodies of If and Loop nodes read outer tensors without listing them.
void add_inputs(Message node, Names& names) {
  for (std::vector<Message> pending{node}; !pending.empty();) {
    const Message next = pending.back();
    pending.pop_back();
    for (const Message name : all(next, node_input)) names.insert(name);
    for (const Message attribute : all(next, node_attribute)) {
      std::ranges::copy(all(one(attribute, attribute_graph), graph_node), std::back_inserter(pending));
    }
  }
}

std::vector<std::string> output_names(Message graph) {
  std::vector<std::string> names;
  for (const Message output : all(graph, graph_output)) names.emplace_back(one(output, value_name));
  return names;
}

// Nodes are stored in an order that can be executed, so one backward pass finds all that the layers depend on.
Names needed_for(Message graph, const std::vector<std::string>& layers) {
  std::vector<Message> nodes = all(graph, graph_node);
  std::ranges::reverse(nodes);
  for (const std::string& layer : layers) {
    if (std::ranges::none_of(nodes, [&](Message node) { return makes_any(node, {layer}); })) {
      throw engram::Error(fmt::format("the network has no layer '{}'. Name one of its outputs ({}) or an inner tensor.",
                                      layer, fmt::join(output_names(graph), ", ")));
    }
  }
  Names needed(layers.begin(), layers.end());
  for (const Message node : nodes) {
    if (makes_any(node, needed)) add_inputs(node, needed);
  }
  return needed;
}

std::vector<std::int64_t> shape_of(Message value) {
  std::vector<std::int64_t> shape;
  for (const Message dimension : all(one(one(one(value, value_type), type_tensor), type_shape), shape_dimension)) {
    protozero::pbf_reader reader(dimension.data(), dimension.size());
    shape.push_back(reader.next(dimension_value, pbf_wire_type::varint) ? std::max<std::int64_t>(0, reader.get_int64())
                                                                        : 0);
  }
  return shape;
}

void find_input_and_weights(Message graph, Names needed, Subgraph& part) {
  std::set<std::string> files;
  for (const Message tensor : all(graph, graph_initializer)) {
    needed.erase(one(tensor, tensor_name));
    for (const Message entry : all(tensor, tensor_external_data)) {
      if (one(entry, entry_key) == "location") files.emplace(one(entry, entry_value));
    }
  }
  part.weight_files.assign(files.begin(), files.end());

  std::vector<Message> inputs = all(graph, graph_input);
  std::erase_if(inputs, [&](Message input) { return !needed.contains(one(input, value_name)); });
  if (inputs.size() != 1) {
    throw engram::Error(fmt::format("these layers need {} inputs, and only an image can be given", inputs.size()));
  }
  part.input = one(inputs[0], value_name);
  part.input_shape = shape_of(inputs[0]);
}

std::string pruned(Message model, const Names& needed, const std::vector<std::string>& outputs) {
  std::string kept;
  kept.reserve(model.size());
  copy_except(model, kept, [](Field field, Message) { return field == model_graph; });
  protozero::pbf_writer root(kept);
  protozero::pbf_writer graph(root, model_graph);  // takes in all that is appended until it is committed
  copy_except(one(model, model_graph), kept, [&](Field field, Message value) {
    if (field == graph_node) return !makes_any(value, needed);
    if (field == graph_initializer) return !needed.contains(one(value, tensor_name));
    if (field == graph_input || field == graph_value_info) return !needed.contains(one(value, value_name));
    return field == graph_output;
  });
  for (const std::string& name : outputs) protozero::pbf_writer(graph, graph_output).add_string(value_name, name);
  graph.commit();
  return kept;
}

}  // namespace

Subgraph cut_at(std::string_view model, std::vector<std::string> layers) try {
  const Message graph = one(model, model_graph);
  const std::vector<std::string> declared = output_names(graph);
  if (declared.empty()) throw protozero::exception();
  if (layers.empty()) layers = {declared[0]};

  Subgraph part;
  const Names needed = needed_for(graph, layers);
  find_input_and_weights(graph, needed, part);
  part.model = pruned(model, needed, layers);
  part.outputs = layers;
  return part;
} catch (const protozero::exception&) {
  throw engram::Error("this is not an ONNX file, or it is cut short. Export or download it again.");
}

}  // namespace embed
