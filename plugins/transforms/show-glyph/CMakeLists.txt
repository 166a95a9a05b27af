engram_add_plugin(show-glyph SOURCES show_glyph.cpp)
