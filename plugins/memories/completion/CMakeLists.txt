engram_add_plugin(completion
  SOURCES completion.cpp damage.cpp degraded.cpp foreign.cpp kriging.cpp membrane.cpp nudge.cpp recognition.cpp
    rectangle.cpp wiener.cpp
  LIBRARIES opencv_imgproc)
