find_package(GIF REQUIRED)
engram_add_plugin(gif SOURCES gif.cpp LIBRARIES engram-decoding GIF::GIF SIGNATURES 47494638 EXTENSIONS gif)
