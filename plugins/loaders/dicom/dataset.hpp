#pragma once

#include "support/decoding/raster.hpp"

#include <dcmtk/dcmdata/dcdeftag.h>
#include <dcmtk/dcmdata/dcfilefo.h>

namespace engram {

// A parsed DICOM file, with its pixels decompressed.
class Dataset {
 public:
  explicit Dataset(ByteSpan file);

  DcmDataset& tags() { return *file_.getDataset(); }
  Index integer(const DcmTagKey& tag, Index otherwise = 0);
  std::string text(const DcmTagKey& tag);
  // A number that applies to a frame: its own, or else the one that all frames share.
  double number(const DcmTagKey& tag, Index frame, double otherwise);

  Raster raster() { return {integer(DCM_Rows), integer(DCM_Columns), integer(DCM_SamplesPerPixel, 1)}; }
  // None in a directory or a report.
  Index frames() const { return frames_; }

 private:
  void decompress();
  void decompress_jpeg2000(Index frame_bytes);

  DcmFileFormat file_;
  Index frames_ = 0;
};

}  // namespace engram
