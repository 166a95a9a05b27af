add_library(engram-orientations STATIC ${CMAKE_CURRENT_LIST_DIR}/orientations.cpp)
target_link_libraries(engram-orientations PUBLIC engram::sdk)
set_target_properties(engram-orientations PROPERTIES CXX_VISIBILITY_PRESET hidden)
