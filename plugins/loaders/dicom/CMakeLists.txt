find_package(DCMTK REQUIRED CONFIG)
pkg_check_modules(openjpeg REQUIRED IMPORTED_TARGET libopenjp2)
engram_add_plugin(dicom SOURCES dicom.cpp dataset.cpp jpeg2000.cpp
  LIBRARIES engram-decoding dcmdata dcmimgle dcmimage dcmjpeg dcmjpls PkgConfig::openjpeg
  SIGNATURES 128:4449434d 08000000 08000500 08000800 08001600 EXTENSIONS dcm dicom)
target_include_directories(dicom-plugin SYSTEM PRIVATE ${DCMTK_INCLUDE_DIRS})
