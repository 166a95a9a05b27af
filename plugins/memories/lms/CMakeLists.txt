engram_add_plugin(lms SOURCES lms.cpp)
