find_package(OpenCV REQUIRED COMPONENTS imgproc imgcodecs)
add_executable(engram-draw-samples main.cpp faces.cpp letters.cpp parts.cpp)
target_link_libraries(engram-draw-samples PRIVATE opencv_imgproc opencv_imgcodecs fmt::fmt)
target_include_directories(engram-draw-samples PRIVATE ${PROJECT_SOURCE_DIR}/plugins)
