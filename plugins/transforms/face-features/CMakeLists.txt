engram_add_plugin(face-features SOURCES face_features.cpp LIBRARIES engram-orientations)
