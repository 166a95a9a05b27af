cmake_minimum_required(VERSION 3.22)
project(engram VERSION 0.1.0 DESCRIPTION "Image pipelines on associative memories" LANGUAGES C CXX)

option(ENGRAM_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(ENGRAM_WERROR "Treat warnings as errors" OFF)
option(ENGRAM_UNITY_BUILD "Compile each folder as one unit; turn off for tools that read compile_commands.json" ON)
set(ENGRAM_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

include(cmake/Settings.cmake)
include(cmake/Dependencies.cmake)
include(cmake/EngramPlugin.cmake)

add_subdirectory(core)
add_subdirectory(plugins)
include(cmake/Install.cmake)

if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(samples/demo)
  include(cmake/Package.cmake)
endif()
add_subdirectory(samples/experiments)

if(ENGRAM_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
