find_package(OpenCV REQUIRED COMPONENTS core imgcodecs)
target_link_libraries(${test} PRIVATE opencv_core opencv_imgcodecs)

# Sources that are built outside this tree. The target only gives clang-tidy and editors their flags.
file(GLOB outside ${PROJECT_SOURCE_DIR}/core/templates/*/*.cpp ${PROJECT_SOURCE_DIR}/samples/library/*.cpp
  ${PROJECT_SOURCE_DIR}/samples/perceptron/*.cpp ${PROJECT_SOURCE_DIR}/bench/library/*.cpp install/fetch/*.cpp)
add_library(engram-outside-sources OBJECT EXCLUDE_FROM_ALL ${outside})
target_link_libraries(engram-outside-sources PRIVATE engram::sdk opencv_core)
