engram_add_plugin(tiff SOURCES tiff.cpp handle.cpp page.cpp LIBRARIES engram-decoding TIFF::TIFF
  SIGNATURES 49492a00 4d4d002a 49492b00 4d4d002b EXTENSIONS tif tiff)
