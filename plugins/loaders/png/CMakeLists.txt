engram_add_plugin(png SOURCES png.cpp chunks.cpp LIBRARIES engram-decoding Boost::headers PNG::PNG PkgConfig::deflate
  SIGNATURES 89504e47 EXTENSIONS png)
