# One folder a plugin. Each may include the code that plugins share as "support/NAME.hpp".
include_directories(${CMAKE_CURRENT_SOURCE_DIR})
add_custom_target(engram-plugins)
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON) # as in cmake/Install.cmake
set(CMAKE_UNITY_BUILD ${ENGRAM_UNITY_BUILD})
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

file(GLOB shared_parts CONFIGURE_DEPENDS support/*.cmake)
foreach(part IN LISTS shared_parts)
  include(${part})
endforeach()

foreach(kind loaders transforms memories writers)
  set(ENGRAM_PLUGIN_FOLDER ${PROJECT_BINARY_DIR}/lib/engram/${kind})
  file(GLOB lists CONFIGURE_DEPENDS ${kind}/*/CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    cmake_path(GET folder FILENAME name)
    add_subdirectory(${folder})
    add_dependencies(engram-plugins ${name}-plugin)
    install(TARGETS ${name}-plugin DESTINATION lib/engram/${kind})
    install(FILES ${ENGRAM_PLUGIN_FOLDER}/${name}.formats DESTINATION lib/engram/${kind} OPTIONAL)
  endforeach()
endforeach()
