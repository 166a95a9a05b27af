// Small files put together byte by byte, from the formats' specifications.
#pragma once

#include <engram/array.hpp>

#include <zlib.h>

#include <algorithm>
#include <map>

namespace engram::test {

template <class T>
std::string little(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

template <class T>
std::string big(const std::vector<T>& values) {
  std::string bytes = little(values);
  for (auto value = bytes.begin(); value != bytes.end(); value += sizeof(T)) std::reverse(value, value + sizeof(T));
  return bytes;
}

// With one stored block.
inline std::string gzip(const std::string& bytes) {
  const auto length = static_cast<std::uint16_t>(bytes.size());
  const auto checksum = static_cast<std::uint32_t>(crc32(0, reinterpret_cast<const Bytef*>(bytes.data()), length));
  return std::string("\x1f\x8b\x08\0\0\0\0\0\0\3\1", 11) +
         little<std::uint16_t>({length, static_cast<std::uint16_t>(~length)}) + bytes +
         little<std::uint32_t>({checksum, length});
}

inline std::string png_chunk(const std::string& type_and_data) {
  const auto length = static_cast<std::uint32_t>(type_and_data.size());
  const auto checksum =
      static_cast<std::uint32_t>(crc32(0, reinterpret_cast<const Bytef*>(type_and_data.data()), length));
  return big<std::uint32_t>({length - 4}) + type_and_data + big<std::uint32_t>({checksum});
}

inline std::string exif(std::uint16_t orientation) {
  return "II" + little<std::uint16_t>({42, 8, 0, 1, 274, 3, 1, 0, orientation, 0, 0, 0});
}

inline std::string idx(const std::vector<std::uint32_t>& sizes, const std::string& bytes) {
  return std::string("\0\0\x08", 3) + static_cast<char>(sizes.size()) + big(sizes) + bytes;
}

inline std::string npy(const std::string& type, const std::string& shape, const std::string& bytes,
                       bool fortran = false) {
  const std::string header =
      "{'descr': '" + type + "', 'fortran_order': " + (fortran ? "True" : "False") + ", 'shape': (" + shape + "), }\n";
  return std::string("\x93NUMPY\1\0", 8) + little<std::uint16_t>({static_cast<std::uint16_t>(header.size())}) + header +
         bytes;
}

// One uncompressed strip, with tags that each hold one number.
inline std::string tiff(std::map<std::uint16_t, std::uint16_t> tags, const std::string& pixels) {
  tags.insert({{273, 8}, {279, pixels.size()}});
  std::string file = "II" + little<std::uint16_t>({42, static_cast<std::uint16_t>(8 + pixels.size()), 0}) + pixels +
                     little<std::uint16_t>({static_cast<std::uint16_t>(tags.size())});
  for (const auto& [tag, value] : tags) file += little<std::uint16_t>({tag, 3, 1, 0, value, 0});
  return file + little<std::uint32_t>({0});
}

struct NiftiFile {
  std::vector<std::int16_t> sizes;
  std::vector<std::int16_t> values;
  std::vector<float> to_patient{};  // three rows of four
  float slope = 0;
  float intercept = 0;

  std::string bytes() const {
    std::string file(352, '\0');
    const auto put = [&](std::size_t at, const std::string& field) { file.replace(at, field.size(), field); };
    put(0, little<std::int32_t>({348}));
    put(40, little<std::int16_t>({static_cast<std::int16_t>(sizes.size())}) + little(sizes));
    put(70, little<std::int16_t>({4, 16}));
    put(108, little<float>({352, slope, intercept}));
    if (!to_patient.empty()) put(254, "\1");
    if (!to_patient.empty()) put(280, little(to_patient));
    put(344, "n+1");
    return file + little(values);
  }
};

// A row of 16-bit pixels, with implicit types and no preamble. `changes` are by group and element.
inline std::string dicom(const std::vector<std::int16_t>& pixels, std::map<std::uint32_t, std::string> changes) {
  const auto number = [](std::size_t value) { return little<std::uint16_t>({static_cast<std::uint16_t>(value)}); };
  changes.insert({{0x00080016, "1.2.840.10008.5.1.4.1.1.7"},
                  {0x00280002, number(1)},
                  {0x00280004, "MONOCHROME2"},
                  {0x00280010, number(1)},
                  {0x00280011, number(pixels.size())},
                  {0x00280100, number(16)},
                  {0x00280101, number(12)},
                  {0x00280102, number(11)},
                  {0x00280103, number(0)},
                  {0x7FE00010, little(pixels)}});
  std::string file;
  for (auto& [tag, value] : changes) {
    value.resize((value.size() + 1) / 2 * 2, tag == 0x00080016 ? '\0' : ' ');
    file += little<std::uint32_t>({tag << 16 | tag >> 16, static_cast<std::uint32_t>(value.size())}) + value;
  }
  return file;
}

}  // namespace engram::test
