engram_add_plugin(pnm SOURCES pnm.cpp LIBRARIES engram-decoding
  SIGNATURES 5031 5032 5033 5034 5035 5036 5037 EXTENSIONS pbm pgm ppm pnm pam)
