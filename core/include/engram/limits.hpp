// Input past one of these limits is refused before anything large is allocated.
#pragma once

#include <engram/array.hpp>

namespace engram::limits {

constexpr Index image_pixels = 256'000'000;
constexpr Index images_in_a_file = 10'000'000;
constexpr Index file_bytes = Index{16} << 30;
constexpr Index list_rows = 5'000'000;
constexpr Index list_bytes = Index{512} << 20;
constexpr Index pipeline_bytes = Index{1} << 20;
constexpr Index pipeline_stages = 64;
constexpr Index model_header_bytes = Index{16} << 20;

}  // namespace engram::limits
