engram_add_plugin(idx SOURCES idx.cpp LIBRARIES engram-decoding Boost::headers fmt::fmt
  SIGNATURES 000008 000009 00000b 00000c 00000d 00000e 1f8b EXTENSIONS idx idx3-ubyte)
