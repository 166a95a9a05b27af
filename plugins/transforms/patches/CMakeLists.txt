engram_add_plugin(patches SOURCES patches.cpp LIBRARIES opencv_imgproc)
