engram_add_plugin(gradients SOURCES gradients.cpp LIBRARIES engram-orientations)
