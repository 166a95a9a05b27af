engram_add_plugin(glyph-file SOURCES glyph_file.cpp LIBRARIES engram-encoding)
