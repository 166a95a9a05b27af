engram_add_plugin(restore SOURCES restore.cpp LIBRARIES opencv_imgproc)
