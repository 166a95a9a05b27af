find_package(OpenCV REQUIRED COMPONENTS core imgcodecs)
find_package(ZLIB REQUIRED)
target_link_libraries(${test} PRIVATE engram-encoding opencv_imgcodecs ZLIB::ZLIB)
