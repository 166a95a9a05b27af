engram_add_plugin(find-faces SOURCES find_faces.cpp cascade.cpp detector.cpp photo.cpp LIBRARIES opencv_imgproc fmt::fmt)

# OpenCV's trained cascades travel with the program.
find_path(OPENCV_DATA haarcascades PATHS ${OpenCV_INSTALL_PATH} /usr PATH_SUFFIXES share/opencv4 share/opencv5 REQUIRED)
set(cascades ${OPENCV_DATA}/lbpcascades/lbpcascade_frontalface.xml
             ${OPENCV_DATA}/lbpcascades/lbpcascade_frontalface_improved.xml
             ${OPENCV_DATA}/haarcascades/haarcascade_frontalface_alt2.xml)
file(COPY ${cascades} DESTINATION ${PROJECT_BINARY_DIR}/share/engram/cascades)
install(FILES ${cascades} DESTINATION share/engram/cascades)
install(FILES ${OPENCV_DATA}/../doc/opencv-data/copyright DESTINATION share/doc/engram RENAME LICENSE-cascades OPTIONAL)
