engram_add_plugin(align SOURCES align.cpp registration.cpp LIBRARIES opencv_imgproc Boost::headers)
