find_package(Freetype REQUIRED)
engram_add_plugin(face-overlay SOURCES face_overlay.cpp lettering.cpp
  LIBRARIES engram-encoding opencv_imgproc Freetype::Freetype)

find_file(OVERLAY_FONT DejaVuSans.ttf PATH_SUFFIXES share/fonts/truetype/dejavu share/fonts/TTF fonts REQUIRED)
file(COPY ${OVERLAY_FONT} DESTINATION ${PROJECT_BINARY_DIR}/share/engram/fonts)
install(FILES ${OVERLAY_FONT} DESTINATION share/engram/fonts)
install(FILES /usr/share/doc/fonts-dejavu-core/copyright DESTINATION share/doc/engram RENAME LICENSE-font OPTIONAL)
