engram_add_plugin(digitize SOURCES digitize.cpp resample.cpp)
