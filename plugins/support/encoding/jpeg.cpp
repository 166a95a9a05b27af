#include "support/encoding.hpp"
#include "support/encoding/checks.hpp"

#include <turbojpeg.h>

#include <memory>

namespace engram {

std::string encode_jpeg(const Array& image, int quality) {
  check_encodable(image, "JPEG", {Type::u8});
  const std::unique_ptr<void, decltype(&tjDestroy)> encoder(tjInitCompress(), tjDestroy);
  const bool grey = image.channels() == 1;
  unsigned char* bytes = nullptr;
  unsigned long size = 0;
  const int status =
      tjCompress2(encoder.get(), image.values<std::uint8_t>().data(), image.width(), 0, image.height(),
                  grey ? TJPF_GRAY : TJPF_RGB, &bytes, &size, grey ? TJSAMP_GRAY : TJSAMP_420, quality, 0);
  const std::unique_ptr<unsigned char, decltype(&tjFree)> owner(bytes, tjFree);
  if (status != 0) throw Error(std::string("cannot encode a JPEG: ") + tjGetErrorStr2(encoder.get()));
  return {reinterpret_cast<const char*>(bytes), size};
}

}  // namespace engram
