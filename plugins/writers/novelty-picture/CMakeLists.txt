engram_add_plugin(novelty-picture SOURCES novelty_picture.cpp LIBRARIES engram-encoding)
