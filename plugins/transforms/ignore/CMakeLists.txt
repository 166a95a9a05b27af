engram_add_plugin(ignore SOURCES ignore.cpp)
