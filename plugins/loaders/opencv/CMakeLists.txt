find_package(OpenCV REQUIRED COMPONENTS core imgproc imgcodecs)
engram_add_plugin(opencv SOURCES opencv.cpp headers.cpp LIBRARIES engram-decoding Boost::headers opencv_imgcodecs opencv_imgproc
  SIGNATURES 424d 0000000c6a502020 ff4fff51 59a66a95 50460a 50660a 233f52
  EXTENSIONS bmp dib jp2 j2k pfm ras
  # No loader reads these, but they are pictures, and must not be passed over in silence.
  exr jxl psd tga)
