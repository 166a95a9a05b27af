pkg_check_modules(heif REQUIRED IMPORTED_TARGET libheif)
find_package(ZLIB REQUIRED)
target_link_libraries(${test} PRIVATE PkgConfig::heif ZLIB::ZLIB)
add_dependencies(${test} faulty-plugin)
