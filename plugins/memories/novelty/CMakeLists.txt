engram_add_plugin(novelty SOURCES novelty.cpp local_filters.cpp LIBRARIES engram-projector)
