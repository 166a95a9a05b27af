engram_add_plugin(comparison SOURCES comparison.cpp LIBRARIES engram-encoding)
