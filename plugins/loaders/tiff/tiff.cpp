#include "page.hpp"

#include <mutex>
#include <optional>

namespace engram {
namespace {

// ImageJ writes a very large stack with a page for its first slice only, and their number in the description.
Index imagej_slices(const TiffHandle& tiff) {
  const std::string description = tiff.field<const char*>(TIFFTAG_IMAGEDESCRIPTION, "");
  constexpr std::string_view key = "\nimages=";
  const std::size_t at = description.find(key);
  if (!description.starts_with("ImageJ=") || at == std::string::npos) return 0;
  return std::strtoll(description.c_str() + at + key.size(), nullptr, 10);
}

class Pages {
 public:
  explicit Pages(const File& file) : file_(file.bytes) {
    const TiffHandle tiff(file_);
    const Index promised = imagej_slices(tiff);
    while (true) {
      const bool thumbnail_or_mask =
          (tiff.field<std::uint32_t>(TIFFTAG_SUBFILETYPE) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) != 0;
      if (!thumbnail_or_mask) directories_.push_back(TIFFCurrentDirOffset(tiff.get()));
      if (TIFFLastDirectory(tiff.get()) != 0) break;
      TiffHandle::check(TIFFReadDirectory(tiff.get()) != 0);
    }
    if (directories_.empty())
      throw Error("the TIFF holds only a thumbnail, as camera raw files do. Export it as JPEG or PNG.");
    if (promised > 1 && count() == 1)
      throw Error("the ImageJ stack has a page for its first slice only. Save it as OME-TIFF or NIfTI.");
    check_image_count(count());
  }

  Index count() const { return std::ssize(directories_); }

  void read(Index index, Sample sample) const {
    const Page page = decode(index);
    if (!page.is_picture()) return page.volume().put(0, scale_for(page), sample);
    if (page.element.bytes == 2) return put_pixels(sample, page.raster, page.pixels.as<std::uint16_t>());
    put_pixels(sample, page.raster, page.pixels.data());
  }

 private:
  Page decode(Index index) const { return decode_page(TiffHandle(file_, directories_[index])); }

  // Pages of measurements share one scale, so that they can be compared.
  Scale scale_for(const Page& page) const {
    if (count() == 1) return page.volume().natural_scale();
    const std::scoped_lock lock(surveying_);
    if (!extent_) {
      Extent extent;
      for (Index index = 0; index < count(); ++index) {
        if (const Page other = decode(index); !other.is_picture()) other.volume().widen(extent);
      }
      extent_ = extent;
    }
    return page.volume().scale_for(*extent_);
  }

  ByteSpan file_;
  std::vector<toff_t> directories_;
  mutable std::mutex surveying_;
  mutable std::optional<Extent> extent_;
};

struct Tiff {
  static constexpr About about{.name = "tiff", .summary = "Reads every page of TIFF files, at any depth"};

  // A DICOM file may start like a TIFF.
  static bool recognises(const File& file) {
    return (holds(file.bytes, 0, "II") || holds(file.bytes, 0, "MM")) && !holds(file.bytes, 128, "DICM");
  }
  static Pages open(const File& file) { return Pages(file); }
};

}  // namespace
}  // namespace engram

ENGRAM_LOADER(engram::Tiff)
