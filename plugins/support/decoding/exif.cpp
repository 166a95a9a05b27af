#include "support/decoding/exif.hpp"

#include <libexif/exif-data.h>

#include <memory>

namespace engram {

int exif_orientation(ByteSpan block) {
  if (block.empty()) return 1;
  constexpr std::string_view prefix("Exif\0\0", 6);
  const std::string prefixed = std::string(holds(block, 0, prefix) ? "" : prefix).append(text_of(block));
  const std::unique_ptr<ExifData, decltype(&exif_data_unref)> exif(exif_data_new(), exif_data_unref);
  if (!exif) throw std::bad_alloc();
  exif_data_unset_option(exif.get(), EXIF_DATA_OPTION_FOLLOW_SPECIFICATION);
  exif_data_load_data(exif.get(), reinterpret_cast<const unsigned char*>(prefixed.data()), prefixed.size());

  const ExifEntry* entry = exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
  if (entry == nullptr || entry->size < 2) return 1;
  const ExifByteOrder order = exif_data_get_byte_order(exif.get());
  return entry->size == 4 && entry->format != EXIF_FORMAT_SHORT ? static_cast<int>(exif_get_long(entry->data, order))
                                                                : exif_get_short(entry->data, order);
}

}  // namespace engram
