engram_add_plugin(npy SOURCES npy.cpp LIBRARIES engram-decoding Boost::headers SIGNATURES 934e554d5059 EXTENSIONS npy)
