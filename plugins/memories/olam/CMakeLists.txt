engram_add_plugin(olam SOURCES olam.cpp)
