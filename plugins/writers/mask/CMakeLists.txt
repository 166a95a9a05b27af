engram_add_plugin(mask SOURCES mask.cpp LIBRARIES engram-encoding)
