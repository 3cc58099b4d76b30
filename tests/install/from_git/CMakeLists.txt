# A project that has jrjc as a dependency, from the repository at URL.
cmake_minimum_required(VERSION 3.25)
project(from_git LANGUAGES CXX)

include(FetchContent)
FetchContent_Declare(jrjc GIT_REPOSITORY ${URL} GIT_TAG ${COMMIT})
FetchContent_MakeAvailable(jrjc)

add_executable(cpp_host ${jrjc_SOURCE_DIR}/examples/embed/host.cpp)
target_link_libraries(cpp_host PRIVATE jrjc::jrjc)
