add_library(engram-projector STATIC ${CMAKE_CURRENT_LIST_DIR}/projector.cpp)
target_link_libraries(engram-projector PUBLIC engram::sdk)
set_target_properties(engram-projector PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
