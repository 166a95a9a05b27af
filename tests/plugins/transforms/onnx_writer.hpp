// Writes small ONNX networks, by the field numbers of onnx.proto.
#pragma once

#include <protozero/pbf_writer.hpp>

#include <string>
#include <vector>

namespace engram::test::onnx {

inline std::string field(unsigned number, const std::string& bytes) {
  std::string message;
  protozero::pbf_writer(message).add_bytes(number, bytes);
  return message;
}

inline std::string number(unsigned field_number, std::int64_t value) {
  std::string message;
  protozero::pbf_writer(message).add_int64(field_number, value);
  return message;
}

inline std::string attribute(const std::string& name, const std::vector<int>& values) {
  std::string message = field(1, name) + number(20, 7);
  for (const int value : values) message += number(8, value);
  return field(5, message);
}

// The functions below make parts of a graph, to be added together.
inline std::string node(const std::string& kind, const std::vector<std::string>& inputs, const std::string& output,
                        const std::string& attributes = "") {
  std::string message = field(2, output) + field(4, kind) + attributes;
  for (const std::string& name : inputs) message += field(1, name);
  return field(1, message);
}

// 0 stands for any size.
inline std::string input(const std::string& name, const std::vector<int>& shape) {
  std::string sizes;
  for (const int size : shape) sizes += field(1, size > 0 ? number(1, size) : "");
  return field(11, field(1, name) + field(2, field(1, number(1, 1) + field(2, sizes))));
}

inline std::string output(const std::string& name) { return field(12, field(1, name)); }

inline std::string integers(const std::string& name, const std::vector<int>& values) {
  std::string message = number(1, std::ssize(values)) + number(2, 7) + field(8, name);
  for (const int value : values) message += number(7, value);
  return field(5, message);
}

// Floats that are kept in a file beside the network.
inline std::string floats_in_file(const std::string& name, const std::vector<int>& shape, const std::string& file) {
  std::string message =
      number(2, 1) + field(8, name) + field(13, field(1, "location") + field(2, file)) + number(14, 1);
  for (const int size : shape) message += number(1, size);
  return field(5, message);
}

inline std::string model(const std::string& graph) {
  return number(1, 8) + field(7, field(2, "test") + graph) + field(8, number(2, 13));
}

}  // namespace engram::test::onnx
