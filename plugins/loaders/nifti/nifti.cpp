#include "slicing.hpp"
#include "support/decoding/gzip.hpp"
#include "support/decoding/volume.hpp"

#include <nifti2_io.h>

#include <algorithm>
#include <cmath>

namespace engram {
namespace {

constexpr const char* format = "NIfTI file";
using Description = std::unique_ptr<nifti_image, decltype(&nifti_image_free)>;

// 1 or 2, from the header's length in either byte order; 0 for another kind of file.
int version_of(ByteSpan start) {
  using namespace std::string_view_literals;
  if (holds(start, 0, "\x5c\1\0\0"sv) || holds(start, 0, "\0\0\1\x5c"sv)) return 1;
  return holds(start, 0, "\x1c\2\0\0"sv) || holds(start, 0, "\0\0\2\x1c"sv) ? 2 : 0;
}

template <class Header>
Description describe(ByteSpan file, int version, nifti_image* (*convert)(Header, const char*)) {
  const std::vector start = peek(file, sizeof(Header));
  if (start.size() < sizeof(Header)) refuse_as_cut(format);
  Header header{};
  std::memcpy(&header, start.data(), sizeof header);
  if (header.magic[0] != 'n' || header.magic[1] != '+') {
    throw Error("this is the header of an Analyze or NIfTI pair (.hdr and .img). Save the volume as one .nii file.");
  }
  // The library would swap the bytes of a longer header than there is.
  if (header.magic[2] != '0' + version || header.magic[3] != '\0') refuse_as_damaged(format, "its version is unclear");
  // The library prints its complaints and mends sizes silently, so they are checked first.
  Header native = header;
  if (native.sizeof_hdr != sizeof(Header)) swap_nifti_header(&native, version);
  const bool sized = native.dim[0] >= 1 && native.dim[0] <= 7 &&
                     std::all_of(native.dim + 1, native.dim + 1 + native.dim[0], [](auto size) { return size > 0; });
  if (!sized || !(native.vox_offset >= 0 && native.vox_offset < limits::file_bytes) ||
      nifti_is_valid_datatype(native.datatype) == 0) {
    refuse_as_damaged(format, "its header is not valid");
  }
  Description description(convert(header, nullptr), nifti_image_free);
  if (!description) refuse_as_damaged(format, "its header is not valid");
  return description;
}

void set_element(const nifti_image& nifti, Volume& volume) {
  const auto among = [&](std::initializer_list<int> types) { return std::ranges::count(types, nifti.datatype) > 0; };
  const bool colour = among({DT_RGB24, DT_RGBA32});
  volume.element = {'?', colour ? 1 : nifti.nbyper, nifti.byteorder == 2};
  if (colour || among({DT_UINT8, DT_UINT16, DT_UINT32, DT_UINT64})) volume.element.kind = 'u';
  if (among({DT_INT8, DT_INT16, DT_INT32, DT_INT64})) volume.element.kind = 'i';
  if (among({DT_FLOAT32, DT_FLOAT64})) volume.element.kind = 'f';
  volume.channels = {colour ? nifti.nbyper : 1, 1};
  if (colour || nifti.scl_slope == 0) return;
  volume.slope = nifti.scl_slope;
  volume.intercept = nifti.scl_inter;
}

// A volume that states no orientation is taken as it is stored.
Slicing slicing_of(const nifti_image& nifti, const std::array<Index, 3>& sizes) {
  if (nifti.sform_code <= 0 && nifti.qform_code <= 0) return {};
  const nifti_dmat44& to_patient = nifti.sform_code > 0 ? nifti.sto_xyz : nifti.qto_xyz;
  Anatomy anatomy{};
  nifti_dmat44_to_orientation(to_patient, anatomy.data(), &anatomy[1], &anatomy[2]);
  if (std::ranges::count(anatomy, 0) > 0) return {};
  const auto spacing = [&](int axis) {
    return std::hypot(to_patient.m[0][axis], to_patient.m[1][axis], to_patient.m[2][axis]);
  };
  return engram::slicing_of(anatomy, sizes, {spacing(0), spacing(1), spacing(2)});
}

// The slices of each volume in turn, where the file holds a series.
class Slices {
 public:
  explicit Slices(const File& file) {
    const Description nifti = version_of(peek(file.bytes, 4)) == 1 ? describe(file.bytes, 1, nifti_convert_n1hdr2nim)
                                                                   : describe(file.bytes, 2, nifti_convert_n2hdr2nim);
    const auto size = [&](int axis) { return axis <= nifti->ndim ? nifti->dim[axis] : 1; };
    const std::array<Index, 3> sizes{size(1), size(2), size(3)};
    const Slicing slicing = slicing_of(*nifti, sizes);
    check_image_size(sizes.at(slicing.down.axis), sizes.at(slicing.across.axis));
    count_ = capped_product({sizes.at(slicing.through.axis), size(4), size(5), size(6), size(7)});
    check_image_count(count_);

    // The values are surveyed in the order in which they are stored.
    set_element(*nifti, volume_);
    volume_.columns.size = sizes[0];
    volume_.rows.size = sizes[1];
    volume_.images.size = capped_product({sizes[2], size(4), size(5), size(6), size(7)});
    const Index length = volume_.pack({&volume_.channels, &volume_.columns, &volume_.rows, &volume_.images});
    contents_ = Contents(file.bytes, nifti->iname_offset + length, format);
    volume_.first = contents_.data() + nifti->iname_offset;
    scale_ = volume_.natural_scale();

    const std::array strides{volume_.columns.stride, volume_.rows.stride, volume_.images.stride};
    volume_bytes_ = sizes[2] * strides[2];
    const auto along = [&](const Direction& direction) {
      const Axis stored{sizes.at(direction.axis), strides.at(direction.axis)};
      if (direction.reversed) volume_.first += (stored.size - 1) * stored.stride;
      return Axis{stored.size, direction.reversed ? -stored.stride : stored.stride};
    };
    volume_.columns = along(slicing.across);
    volume_.rows = along(slicing.down);
    volume_.images = along(slicing.through);
  }

  Index count() const { return count_; }
  void read(Index index, Sample sample) const {
    Volume one = volume_;
    one.first += index / one.images.size * volume_bytes_;
    one.put(index % one.images.size, scale_, sample);
  }

 private:
  Contents contents_;
  Volume volume_;
  Scale scale_;
  Index count_ = 0;
  Index volume_bytes_ = 0;
};

struct Nifti {
  static constexpr About about{.name = "nifti", .summary = "Reads the slices of NIfTI volumes, scaled and oriented"};

  static bool recognises(const File& file) { return version_of(peek(file.bytes, 4)) != 0; }
  static Slices open(const File& file) { return Slices(file); }
};

}  // namespace
}  // namespace engram

ENGRAM_LOADER(engram::Nifti)
