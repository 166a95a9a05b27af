# engram-decoding is what the loaders share; engram-encoding writes image files. A plugin links only what it calls.
pkg_check_modules(deflate REQUIRED IMPORTED_TARGET libdeflate)
pkg_check_modules(exif REQUIRED IMPORTED_TARGET libexif)
pkg_check_modules(turbojpeg REQUIRED IMPORTED_TARGET libturbojpeg)
find_package(PNG REQUIRED)
find_package(TIFF REQUIRED)
find_package(ZLIB REQUIRED)

add_library(engram-decoding STATIC support/decoding/buffer.cpp support/decoding/exif.cpp support/decoding/gzip.cpp
  support/decoding/raster.cpp support/decoding/volume.cpp)
target_link_libraries(engram-decoding PUBLIC engram::sdk PRIVATE PkgConfig::deflate PkgConfig::exif ZLIB::ZLIB)

add_library(engram-encoding STATIC support/encoding/file.cpp support/encoding/jpeg.cpp support/encoding/png.cpp
  support/encoding/tiff.cpp)
target_link_libraries(engram-encoding PUBLIC engram::sdk
  PRIVATE PkgConfig::deflate PkgConfig::turbojpeg PNG::PNG TIFF::TIFF)
