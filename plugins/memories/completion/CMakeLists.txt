engram_add_plugin(completion
  SOURCES completion.cpp damage.cpp kriging.cpp membrane.cpp recognition.cpp wiener.cpp
  LIBRARIES opencv_imgproc)
