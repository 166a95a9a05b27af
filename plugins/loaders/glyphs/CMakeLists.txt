engram_add_plugin(glyphs SOURCES glyphs.cpp LIBRARIES fmt::fmt)
