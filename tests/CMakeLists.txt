# Each NAME_test.cpp is a program, NAME_test. A NAME_test.cmake beside it may add libraries or test plugins to ${test}.
find_package(GTest REQUIRED)
include(GoogleTest)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
set(ENGRAM_PLUGIN_FOLDER ${PROJECT_BINARY_DIR}/tests/plugins)
# Tests spend their time in the product, so they are compiled for compile time.
add_compile_options(-O0)

add_library(engram-test-support STATIC support/support.cpp)
target_include_directories(engram-test-support PUBLIC . ${PROJECT_SOURCE_DIR}/plugins)
target_compile_definitions(engram-test-support PRIVATE
  ENGRAM_SOURCE_DIR="${PROJECT_SOURCE_DIR}" ENGRAM_BUILD_DIR="${PROJECT_BINARY_DIR}")
target_link_libraries(engram-test-support PUBLIC engram engram-internals GTest::gtest_main)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.cpp)
file(GLOB_RECURSE extras CONFIGURE_DEPENDS *_test.cmake)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM test)
  add_executable(${test} ${source})
  target_link_libraries(${test} PRIVATE engram-test-support)
  cmake_path(REPLACE_EXTENSION source cmake OUTPUT_VARIABLE extra)
  include(${extra} OPTIONAL)
  gtest_discover_tests(${test} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 600)
endforeach()

add_subdirectory(fuzz)

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
foreach(page IN LISTS pages)
  file(STRINGS ${page} blocks REGEX "^```sh$")
  cmake_path(GET page STEM name)
  if(blocks)
    add_test(NAME Manual.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/docs/run ${PROJECT_BINARY_DIR} ${page})
  endif()
endforeach()
