engram_add_plugin(reconstruction SOURCES reconstruction.cpp LIBRARIES engram-encoding)
