#include "dataset.hpp"
#include "support/decoding/volume.hpp"

#include <dcmtk/dcmimage/diregist.h>  // adds colour to DicomImage
#include <dcmtk/dcmimgle/dcmimage.h>
#include <dcmtk/dcmimgle/dipixel.h>

#include <algorithm>
#include <cmath>

namespace engram {
namespace {

constexpr Scale hounsfield{Type::f32, -1024, 3071};

Element element_of(EP_Representation representation) {
  // In the order of the enumeration.
  constexpr std::array<Element, 6> elements{{{'u', 1}, {'i', 1}, {'u', 2}, {'i', 2}, {'u', 4}, {'i', 4}}};
  return elements.at(representation);
}

class Frames {
 public:
  explicit Frames(const File& file) : dataset_(file.bytes) {
    if (count() == 0) return;
    // DCMTK would round the rescaled values to integers, so they are rescaled here.
    image_ = std::make_unique<DicomImage>(&dataset_.tags(), EXS_LittleEndianExplicit, CIF_IgnoreModalityTransformation);
    if (image_->getStatus() != EIS_Normal) refuse_as_damaged("DICOM file", DicomImage::getString(image_->getStatus()));
    if (static_cast<Index>(image_->getFrameCount()) < count()) refuse_as_cut("DICOM file");
    if (image_->isMonochrome() != 0) {
      read_greys();
    } else {
      read_colours();
    }
  }

  Index count() const { return dataset_.frames(); }
  void read(Index index, Sample sample) const { frames_[index].put(0, scale_, sample); }

 private:
  void read_colours() {
    const Raster raster{dataset_.raster().height, dataset_.raster().width, 3};
    const int bytes = image_->getDepth() > 8 ? 2 : 1;
    const Index length = raster.size() * bytes;
    colours_ = Buffer(count() * length);
    for (Index frame = 0; frame < count(); ++frame) {
      std::uint8_t* pixels = colours_.data() + frame * length;
      if (image_->getOutputData(pixels, length, 8 * bytes, frame) == 0)
        refuse_as_damaged("DICOM file", "its colours do not decode");
      frames_.push_back(interleaved(pixels, {'u', bytes}, raster));
    }
    scale_.type = bytes == 1 ? Type::u8 : Type::u16;
  }

  void read_greys() {
    const DiPixel& stored = *image_->getInterData();
    Volume volume = interleaved(stored.getData(), element_of(stored.getRepresentation()),
                                {dataset_.raster().height, dataset_.raster().width});
    for (Index frame = 0; frame < count(); ++frame, volume.first += volume.images.stride) {
      volume.slope = dataset_.number(DCM_RescaleSlope, frame, dataset_.number(DCM_DoseGridScaling, frame, 1));
      volume.intercept = dataset_.number(DCM_RescaleIntercept, frame, 0);
      if (volume.slope == 0 || !std::isfinite(volume.slope + volume.intercept))
        refuse_as_damaged("DICOM file", "its rescaling is not valid");
      frames_.push_back(volume);
    }
    scale_ = grey_scale();
    if (dataset_.text(DCM_PhotometricInterpretation) != "MONOCHROME1") return;
    for (Volume& frame : frames_) {  // the least value is white
      frame.slope = -frame.slope;
      frame.intercept = scale_.black + scale_.white - frame.intercept;
    }
  }

  // From the header where possible, so that the files of a series agree.
  Scale grey_scale() {
    const bool rescaled =
        std::ranges::any_of(frames_, [](const Volume& v) { return v.slope != 1 || v.intercept != 0; });
    const Index bits = dataset_.integer(DCM_BitsStored);
    if (dataset_.text(DCM_Modality) == "CT" && bits > 8) return hounsfield;
    if (!rescaled && dataset_.integer(DCM_PixelRepresentation) == 0 && bits <= 16) {
      const Type type = bits == 8 ? Type::u8 : bits == 16 ? Type::u16 : Type::f32;
      return {type, 0, std::exp2(bits) - 1};
    }
    Extent extent;
    for (const Volume& frame : frames_) frame.widen(extent);
    const Scale scale = frames_.front().scale_for(extent);
    // DCMTK holds signed pixels as unsigned ones where it can, which does not make them a 16-bit picture.
    return scale.type == Type::u16 ? Scale{Type::f32, 0, extent.most} : scale;
  }

  Dataset dataset_;
  std::unique_ptr<DicomImage> image_;
  Buffer colours_;
  std::vector<Volume> frames_;
  Scale scale_;
};

struct Dicom {
  static constexpr About about{.name = "dicom", .summary = "Reads every frame of DICOM files, in their true units"};

  // Older files have no preamble. They start with a tag of group 8, and soon name a class of the standard's.
  static bool recognises(const File& file) {
    return holds(file.bytes, 128, "DICM") ||
           (holds(file.bytes, 0, {"\x08\0", 2}) &&
            file.text().substr(0, 1024).find("1.2.840.10008.") != std::string_view::npos);
  }
  static Frames open(const File& file) { return Frames(file); }
};

}  // namespace
}  // namespace engram

ENGRAM_LOADER(engram::Dicom)
