engram_add_plugin(hopfield SOURCES hopfield.cpp)
