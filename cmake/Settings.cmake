# Compiler settings, and a build tree laid out like an installed one: bin/, lib/engram/, share/engram/.
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

add_compile_options($<$<CONFIG:>:-O2>) # inside a project that names no build type

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Without errno and traps to preserve, the compiler vectorises sqrt and comparisons. Results are unchanged.
add_compile_options(-Wall -Wextra -fno-math-errno -fno-trapping-math $<$<BOOL:${ENGRAM_WERROR}>:-Werror>)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options(-Wno-restrict) # GCC 12 sees an overlap in "text" + std::string
endif()
if(ENGRAM_SANITIZE)
  add_compile_options(-fsanitize=${ENGRAM_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${ENGRAM_SANITIZE})
endif()
add_link_options(LINKER:--as-needed)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON) # dependencies outside the system's folders stay in reach
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/engram)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/pipelines ${PROJECT_BINARY_DIR}/share/engram/pipelines SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/core/templates ${PROJECT_BINARY_DIR}/share/engram/templates SYMBOLIC)
