# find_package(engram) gives engram::engram (the library), engram::sdk, engram::cli and engram_add_plugin().
include(CMakeFindDependencyMacro)
find_dependency(Eigen3 NO_MODULE)
include(${CMAKE_CURRENT_LIST_DIR}/engramTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/EngramPlugin.cmake)
