engram_add_plugin(frame-head SOURCES frame_head.cpp LIBRARIES opencv_imgproc)
