engram_add_plugin(embed SOURCES embed.cpp graph.cpp network.cpp runtime.cpp
  LIBRARIES opencv_imgproc fmt::fmt PkgConfig::xxhash ${CMAKE_DL_LIBS})
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED)
target_include_directories(embed-plugin SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
