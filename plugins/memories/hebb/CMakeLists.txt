engram_add_plugin(hebb SOURCES hebb.cpp LIBRARIES engram-projector)
