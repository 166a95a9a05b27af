target_link_libraries(${test} PRIVATE opencv_core)
