// Image files for writers (link engram-encoding). Images are height x width x 1 (grey) or 3 (RGB).
// A write that fails throws, naming the file and the reason, and leaves no part of the file behind.
#pragma once

#include <engram/array.hpp>

#include <string>
#include <string_view>

namespace engram {

// From u8 or u16, at that depth.
std::string encode_png(const Array& image);
// From u8.
std::string encode_jpeg(const Array& image, int quality = 85);

void write_file(const std::string& path, std::string_view contents);
inline void write_png(const std::string& path, const Array& image) { write_file(path, encode_png(image)); }
// From f32, uncompressed.
void write_tiff(const std::string& path, const Array& image);

}  // namespace engram
