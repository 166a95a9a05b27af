engram_add_plugin(surround SOURCES surround.cpp LIBRARIES opencv_imgproc)
