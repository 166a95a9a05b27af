pkg_check_modules(webp REQUIRED IMPORTED_TARGET libwebpdemux libwebp)
engram_add_plugin(webp SOURCES webp.cpp LIBRARIES engram-decoding PkgConfig::webp SIGNATURES 8:57454250 EXTENSIONS webp)
