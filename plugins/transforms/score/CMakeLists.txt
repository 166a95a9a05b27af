engram_add_plugin(score SOURCES score.cpp LIBRARIES opencv_imgproc)
