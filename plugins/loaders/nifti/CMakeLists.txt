find_library(NIFTI_LIBRARY nifti2 REQUIRED)
find_path(NIFTI_INCLUDE_DIR nifti2_io.h PATH_SUFFIXES nifti REQUIRED)
engram_add_plugin(nifti SOURCES nifti.cpp slicing.cpp LIBRARIES engram-decoding ${NIFTI_LIBRARY} ZLIB::ZLIB
  SIGNATURES 5c010000 0000015c 1c020000 0000021c 1f8b EXTENSIONS nii nii.gz)
target_include_directories(nifti-plugin SYSTEM PRIVATE ${NIFTI_INCLUDE_DIR})
