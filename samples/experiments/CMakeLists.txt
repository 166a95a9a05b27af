find_package(OpenCV REQUIRED COMPONENTS imgproc imgcodecs)
add_executable(engram-experiments main.cpp pictures.cpp photographs.cpp bipolar.cpp)
target_compile_definitions(engram-experiments PRIVATE LETTERS="${CMAKE_CURRENT_SOURCE_DIR}/letters")
target_link_libraries(engram-experiments PRIVATE engram opencv_imgproc opencv_imgcodecs fmt::fmt)
