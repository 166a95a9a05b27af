engram_add_plugin(overlay SOURCES overlay.cpp LIBRARIES engram-encoding)
