engram_add_plugin(map SOURCES map.cpp LIBRARIES engram-encoding)
