# The Debian package: cpack --config build/CPackConfig.cmake
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Engram authors")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE zstd)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "Classifies, reconstructs and inspects images, learning from a few of them on a CPU.
Includes the program, the C++ library and the plugin SDK.")

# Linked libraries are found by dpkg-shlibdeps. OpenBLAS and oneDNN are opened at run time, and the SDK's headers
# include Eigen's.
file(REAL_PATH ${DNNL_LIBRARY} dnnl_file)
string(REGEX REPLACE ".*\\.so\\.([0-9]+).*" "libdnnl\\1" dnnl_package ${dnnl_file})
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libopenblas0-pthread | libopenblas0, ${dnnl_package}, libeigen3-dev")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "cmake, g++, make")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS libopencv-dev)
include(CPack)
