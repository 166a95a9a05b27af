engram_add_plugin(embed SOURCES embed.cpp graph.cpp network.cpp runtime.cpp
  LIBRARIES opencv_imgproc fmt::fmt PkgConfig::xxhash ${CMAKE_DL_LIBS})
