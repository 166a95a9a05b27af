# engram_add_plugin(NAME SOURCES file... [LIBRARIES target...] [SIGNATURES [offset:]hex...] [EXTENSIONS ext...])
#
# Builds NAME.so, as the target NAME-plugin, at the top of the build folder.
# A loader with SIGNATURES is opened only for files that hold one of them. A file with one of its EXTENSIONS that no
# loader recognises is reported as damaged instead of being passed over. Both go into NAME.formats, beside the library.
function(engram_add_plugin name)
  cmake_parse_arguments(arg "" "" "SOURCES;LIBRARIES;SIGNATURES;EXTENSIONS" ${ARGN})
  if(NOT ENGRAM_PLUGIN_FOLDER)
    set(ENGRAM_PLUGIN_FOLDER ${CMAKE_BINARY_DIR})
  endif()

  add_library(${name}-plugin MODULE ${arg_SOURCES})
  target_link_libraries(${name}-plugin PRIVATE engram::sdk ${arg_LIBRARIES})
  target_compile_options(${name}-plugin PRIVATE $<$<CONFIG:>:-O2>) # unoptimised Eigen is many times slower
  target_link_options(${name}-plugin PRIVATE LINKER:--version-script=${CMAKE_CURRENT_FUNCTION_LIST_DIR}/plugin.map)
  set_target_properties(${name}-plugin PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${ENGRAM_PLUGIN_FOLDER}
    C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

  if(arg_SIGNATURES OR arg_EXTENSIONS)
    list(TRANSFORM arg_EXTENSIONS PREPEND ".")
    string(JOIN "\n" formats ${arg_SIGNATURES} ${arg_EXTENSIONS})
    file(GENERATE OUTPUT ${ENGRAM_PLUGIN_FOLDER}/${name}.formats CONTENT "${formats}\n")
  endif()
endfunction()
