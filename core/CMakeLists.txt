add_library(engram-sdk INTERFACE)
add_library(engram::sdk ALIAS engram-sdk)
target_include_directories(engram-sdk INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_compile_features(engram-sdk INTERFACE cxx_std_20)
target_link_libraries(engram-sdk INTERFACE Eigen3::Eigen)

# The program and the tests also see the host's own headers.
add_library(engram-internals INTERFACE)
target_include_directories(engram-internals INTERFACE src .)
target_include_directories(engram-internals SYSTEM INTERFACE ${CSV_INCLUDE_DIR})
target_link_libraries(engram-internals INTERFACE fmt::fmt nlohmann_json::nlohmann_json)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.cpp)
add_library(engram SHARED ${library_sources})
add_library(engram::engram ALIAS engram)
set_target_properties(engram PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} VISIBILITY_INLINES_HIDDEN ON)
target_compile_definitions(engram PRIVATE BOOST_DLL_USE_STD_FS)
target_compile_options(engram PRIVATE -fno-semantic-interposition)
target_link_options(engram PRIVATE LINKER:-Bsymbolic-functions)
target_include_directories(engram SYSTEM PRIVATE ${DNNL_INCLUDE_DIR})
target_link_libraries(engram PUBLIC engram-sdk PRIVATE
  $<BUILD_INTERFACE:engram-internals> Boost::headers tomlplusplus::tomlplusplus PkgConfig::xxhash PkgConfig::utf8proc
  Iconv::Iconv Threads::Threads ${CSV_LIBRARY} ${CMAKE_DL_LIBS})

file(GLOB program_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(engram-cli ${program_sources})
add_executable(engram::cli ALIAS engram-cli)
set_target_properties(engram-cli PROPERTIES OUTPUT_NAME engram)
target_compile_definitions(engram-cli PRIVATE ENGRAM_VERSION="${PROJECT_VERSION}")
target_compile_options(engram-cli PRIVATE $<$<CONFIG:Release>:-O1>) # it only parses and prints
target_link_libraries(engram-cli PRIVATE engram engram-internals CLI11::CLI11 ${CSV_LIBRARY})

# Each folder is compiled as one unit, which parses the heavy headers once.
foreach(source IN LISTS library_sources program_sources)
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET folder FILENAME group)
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
endforeach()
set_target_properties(engram engram-cli PROPERTIES UNITY_BUILD ${ENGRAM_UNITY_BUILD} UNITY_BUILD_MODE GROUP)
