find_package(OpenCV REQUIRED COMPONENTS imgproc objdetect)
target_sources(${test} PRIVATE ${PROJECT_SOURCE_DIR}/plugins/transforms/find-faces/cascade.cpp)
target_link_libraries(${test} PRIVATE opencv_imgproc opencv_objdetect)
target_link_libraries(${test} PRIVATE $<TARGET_NAME_IF_EXISTS:opencv_xobjdetect>) # the cascades' home in OpenCV 5
