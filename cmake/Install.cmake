# The installed tree. Engram finds its plugins and data from the place of its library, so the folder names are fixed
# and the prefix may be moved. The plugins install themselves, from plugins/CMakeLists.txt.
include(CMakePackageConfigHelpers)

set_target_properties(engram-sdk PROPERTIES EXPORT_NAME sdk)
set_target_properties(engram-cli PROPERTIES EXPORT_NAME cli INSTALL_RPATH "$ORIGIN/../lib")
# Otherwise CMake pads the build's search path with an empty entry, which stands for the working directory.
set_target_properties(engram engram-cli PROPERTIES BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS engram-sdk engram engram-cli EXPORT engram
  RUNTIME DESTINATION bin LIBRARY DESTINATION lib INCLUDES DESTINATION include)
install(DIRECTORY core/include/ DESTINATION include)
install(DIRECTORY pipelines core/templates DESTINATION share/engram)
install(DIRECTORY ${PROJECT_BINARY_DIR}/share/engram/models DESTINATION share/engram OPTIONAL)
install(DIRECTORY docs DESTINATION share/doc/engram)
install(DIRECTORY samples/library samples/perceptron DESTINATION share/doc/engram/samples PATTERN build EXCLUDE)
install(FILES README.md LICENSE DESTINATION share/doc/engram OPTIONAL)

# find_package(engram) accepts the build tree as a prefix too.
set(package lib/cmake/engram)
foreach(file engramConfig.cmake EngramPlugin.cmake plugin.map)
  configure_file(cmake/${file} ${package}/${file} COPYONLY)
  install(FILES cmake/${file} DESTINATION ${package})
endforeach()
write_basic_package_version_file(${package}/engramConfigVersion.cmake COMPATIBILITY SameMinorVersion)
export(EXPORT engram NAMESPACE engram:: FILE ${package}/engramTargets.cmake)
install(EXPORT engram NAMESPACE engram:: FILE engramTargets.cmake DESTINATION ${package})
install(FILES ${PROJECT_BINARY_DIR}/${package}/engramConfigVersion.cmake DESTINATION ${package})
