find_package(OpenCV REQUIRED COMPONENTS core imgcodecs)
target_link_libraries(${test} PRIVATE opencv_core opencv_imgcodecs)
