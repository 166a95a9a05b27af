engram_add_plugin(lesions SOURCES lesions.cpp LIBRARIES opencv_imgproc)
