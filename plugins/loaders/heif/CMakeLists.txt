pkg_check_modules(heif REQUIRED IMPORTED_TARGET libheif)
engram_add_plugin(heif SOURCES heif.cpp LIBRARIES engram-decoding PkgConfig::heif
  SIGNATURES 4:667479706865 4:667479706d6966 4:66747970617669 EXTENSIONS heic heif hif avif)
