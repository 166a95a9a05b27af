#include "support/encoding.hpp"
#include "support/encoding/checks.hpp"

#include <tiffio.h>

#include <cerrno>
#include <memory>

namespace engram {

void write_tiff(const std::string& path, const Array& image) {
  check_encodable(image, "A float TIFF", {Type::f32});
  [[maybe_unused]] static const auto printing_handler = TIFFSetErrorHandler(nullptr);
  const std::unique_ptr<TIFF, decltype(&TIFFClose)> owner(TIFFOpen(path.c_str(), "w"), TIFFClose);
  TIFF* tiff = owner.get();
  if (tiff == nullptr) (errno == ENOSPC ? abandon_write : refuse_write)(path, errno);  // opening writes a header

  TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, image.width());
  TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, image.height());
  TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, image.height());
  TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, image.channels());
  TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 32);
  TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_IEEEFP);
  TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, image.channels() == 1 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB);
  if (TIFFWriteRawStrip(tiff, 0, const_cast<void*>(image.data()), image.bytes()) < 0 || TIFFFlush(tiff) == 0) {
    abandon_write(path, errno);
  }
}

}  // namespace engram
