cmake_minimum_required(VERSION 3.22)
project(classify CXX)

include(FetchContent)
FetchContent_Declare(engram GIT_REPOSITORY ${REPOSITORY} GIT_TAG ${COMMIT})
FetchContent_MakeAvailable(engram)

add_executable(classify classify.cpp)
target_link_libraries(classify PRIVATE engram::engram)
