engram_add_plugin(pictures SOURCES pictures.cpp LIBRARIES engram-encoding)
