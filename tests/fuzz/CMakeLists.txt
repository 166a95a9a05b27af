# Built by tests/fuzz/run. Other builds only compile it, so that it stays in step with the code.
if(ENGRAM_SANITIZE MATCHES fuzzer)
  add_executable(engram-fuzz targets.cpp)
  target_link_options(engram-fuzz PRIVATE -fsanitize=fuzzer)
else()
  add_library(engram-fuzz OBJECT targets.cpp)
endif()
target_link_libraries(engram-fuzz PRIVATE engram engram-internals)
