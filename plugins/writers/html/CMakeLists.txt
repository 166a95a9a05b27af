# The page's parts are joined into one string in page.hpp. Scripts are listed in the order in which they run.
file(GLOB parts page/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${parts})
set(scripts "")
foreach(name elements chart classification reconstruction anomalies report)
  file(READ page/${name}.js script)
  string(APPEND scripts "${script}")
endforeach()
file(READ page/page.css style)
file(READ page/page.html page)
string(CONFIGURE "${page}" page @ONLY)
configure_file(page.hpp.in page.hpp @ONLY)

engram_add_plugin(html SOURCES html.cpp thumbnails.cpp
  LIBRARIES engram-encoding opencv_imgproc nlohmann_json::nlohmann_json Boost::headers)
target_include_directories(html-plugin PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
