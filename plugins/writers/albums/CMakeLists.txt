engram_add_plugin(albums SOURCES albums.cpp LIBRARIES engram-encoding)
