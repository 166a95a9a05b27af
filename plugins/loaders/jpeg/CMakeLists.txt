find_package(JPEG REQUIRED)
engram_add_plugin(jpeg SOURCES jpeg.cpp LIBRARIES engram-decoding JPEG::JPEG
  SIGNATURES ffd8ff EXTENSIONS jpg jpeg jpe jfif)
