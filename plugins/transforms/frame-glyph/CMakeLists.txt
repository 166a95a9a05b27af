engram_add_plugin(frame-glyph SOURCES frame_glyph.cpp)
