#include "dataset.hpp"

#include "jpeg2000.hpp"

#include <dcmtk/dcmdata/dcistrmb.h>
#include <dcmtk/dcmdata/dcmetinf.h>
#include <dcmtk/dcmdata/dcpixel.h>
#include <dcmtk/dcmdata/dcpixseq.h>
#include <dcmtk/dcmdata/dcpxitem.h>
#include <dcmtk/dcmdata/dcrledrg.h>
#include <dcmtk/dcmdata/dcuid.h>
#include <dcmtk/dcmjpeg/djdecode.h>
#include <dcmtk/dcmjpls/djdecode.h>
#include <dcmtk/oflog/oflog.h>

#include <algorithm>
#include <mutex>

namespace engram {
namespace {

constexpr const char* format = "DICOM file";
constexpr Index most_bytes = 0xFFFFFFFE;  // DICOM's lengths have 32 bits

void set_up_library() {
  OFLog::getLogger("dcmtk").setLogLevel(OFLogger::OFF_LOG_LEVEL);
  DcmRLEDecoderRegistration::registerCodecs();
  DJDecoderRegistration::registerCodecs();
  DJLSDecoderRegistration::registerCodecs();
  std::atexit([] {
    DcmRLEDecoderRegistration::cleanup();
    DJDecoderRegistration::cleanup();
    DJLSDecoderRegistration::cleanup();
  });
}

void check(const OFCondition& status) {
  if (status == EC_StreamNotifyClient || status == EC_EndOfStream || status == EC_InvalidStream) refuse_as_cut(format);
  if (status == EC_MemoryExhausted) throw std::bad_alloc();
  if (status.bad()) refuse_as_damaged(format, status.text());
}

// A frame may be split over several fragments; the first fragment is a table of offsets.
std::vector<std::vector<std::uint8_t>> jpeg2000_streams(DcmPixelSequence& fragments) {
  std::vector<std::vector<std::uint8_t>> streams;
  for (DcmObject* item = fragments.nextInContainer(nullptr);
       item != nullptr && (item = fragments.nextInContainer(item)) != nullptr;) {
    Uint8* data = nullptr;
    check(static_cast<DcmPixelItem*>(item)->getUint8Array(data));
    const ByteSpan bytes(data, data != nullptr ? item->getLength() : 0);
    if (streams.empty() || holds(bytes, 0, "\xff\x4f\xff\x51") || holds(bytes, 4, "jP  ")) streams.emplace_back();
    streams.back().insert(streams.back().end(), bytes.begin(), bytes.end());
  }
  return streams;
}

}  // namespace

Dataset::Dataset(ByteSpan file) {
  static std::once_flag once;
  std::call_once(once, set_up_library);
  DcmInputBufferStream stream;
  stream.setBuffer(file.data(), static_cast<offile_off_t>(file.size()));
  stream.setEos();
  file_.transferInit();
  const OFCondition status = file_.read(stream);
  file_.transferEnd();
  check(status);

  if (!tags().tagExists(DCM_PixelData)) {
    if (tags().tagExists(DCM_FloatPixelData) || tags().tagExists(DCM_DoubleFloatPixelData)) {
      throw Error("the DICOM file has floating-point pixels. Convert it to NIfTI.");
    }
    OFString kind = text(DCM_SOPClassUID).c_str();
    if (kind.empty()) file_.getMetaInfo()->findAndGetOFString(DCM_MediaStorageSOPClassUID, kind);
    if (kind.empty() || dcmIsImageStorageSOPClassUID(kind.c_str()) || tags().tagExists(DCM_Rows)) refuse_as_cut(format);
    return;
  }
  frames_ = std::max<Index>(integer(DCM_NumberOfFrames), 1);
  check_image_size(raster().height, raster().width);
  check_image_count(frames_);
  decompress();
}

Index Dataset::integer(const DcmTagKey& tag, Index otherwise) {
  long value = 0;
  return tags().findAndGetLongInt(tag, value).good() ? value : otherwise;
}

std::string Dataset::text(const DcmTagKey& tag) {
  OFString value;
  tags().findAndGetOFString(tag, value);
  return {value.c_str(), value.size()};
}

double Dataset::number(const DcmTagKey& tag, Index frame, double otherwise) {
  double value = 0;
  for (const auto& [groups, place] :
       {std::pair{DCM_PerFrameFunctionalGroupsSequence, frame}, {DCM_SharedFunctionalGroupsSequence, 0}}) {
    DcmItem* group = nullptr;
    if (tags().findAndGetSequenceItem(groups, group, static_cast<int>(place)).good() &&
        group->findAndGetFloat64(tag, value, 0, OFTrue).good()) {
      return value;
    }
  }
  return tags().findAndGetFloat64(tag, value).good() ? value : otherwise;
}

void Dataset::decompress() {
  const Index bits = capped_product({raster().size(), integer(DCM_BitsAllocated)});
  const Index bytes = capped_product({bits, frames_}) / 8;
  if (bytes > most_bytes) throw Error("the DICOM file's pixels are over the limit of 4 GB. Split it.");
  const DcmXfer coding(tags().getOriginalXfer());
  if (!tags().hasRepresentation(EXS_LittleEndianExplicit, nullptr)) require_memory(2.0 * static_cast<double>(bytes));

  if (coding.getXfer() == EXS_JPEG2000 || coding.getXfer() == EXS_JPEG2000LosslessOnly) {
    decompress_jpeg2000(bits / 8);
  } else if (const OFCondition status = tags().chooseRepresentation(EXS_LittleEndianExplicit, nullptr); status.bad()) {
    if (status != EC_CannotChangeRepresentation) check(status);
    throw Error(std::string("DICOM files coded as ") + coding.getXferName() +
                " cannot be read. Export it uncompressed.");
  }

  // DCMTK would fill missing pixels with black.
  DcmElement* pixels = nullptr;
  check(tags().findAndGetElement(DCM_PixelData, pixels));
  const bool subsampled = text(DCM_PhotometricInterpretation).ends_with("_422");
  if (pixels->getLength(EXS_LittleEndianExplicit) < (subsampled ? bytes / 3 * 2 : bytes)) refuse_as_cut(format);
}

void Dataset::decompress_jpeg2000(Index frame_bytes) {
  DcmElement* element = nullptr;
  check(tags().findAndGetElement(DCM_PixelData, element));
  auto* pixel_data = dynamic_cast<DcmPixelData*>(element);
  const Index bits = integer(DCM_BitsAllocated);
  if (pixel_data == nullptr || (bits != 8 && bits != 16 && bits != 32))
    refuse_as_damaged(format, "its depth is not valid");
  DcmPixelSequence* fragments = nullptr;
  check(pixel_data->getEncapsulatedRepresentation(tags().getOriginalXfer(), nullptr, fragments));
  const std::vector streams = jpeg2000_streams(*fragments);
  if (std::ssize(streams) < frames_) refuse_as_cut(format);

  std::vector<Uint16> words((frames_ * frame_bytes + 1) / 2);
  for (Index frame = 0; frame < frames_; ++frame) {
    decode_jpeg2000(streams[frame], raster(), static_cast<int>(bits / 8),
                    reinterpret_cast<std::uint8_t*>(words.data()) + frame * frame_bytes);
  }
  check(tags().putAndInsertUint16Array(DCM_PixelData, words.data(), words.size()));
  if (raster().channels == 1) return;
  check(tags().putAndInsertUint16(DCM_PlanarConfiguration, 0));
  if (text(DCM_PhotometricInterpretation).ends_with("CT")) {  // YBR_RCT and YBR_ICT, which the codec has undone
    check(tags().putAndInsertString(DCM_PhotometricInterpretation, "RGB"));
  }
}

}  // namespace engram
