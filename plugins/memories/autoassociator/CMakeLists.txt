engram_add_plugin(autoassociator SOURCES autoassociator.cpp LIBRARIES engram-projector)
