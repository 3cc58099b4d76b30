# A project that has jrjc as a dependency, from the repository at URL.
cmake_minimum_required(VERSION 3.25)
project(from_git LANGUAGES CXX)

# The two folders lie as those of a checkout do, so that ccache finds the checkout's objects.
include(FetchContent)
FetchContent_Declare(jrjc GIT_REPOSITORY ${URL} GIT_TAG ${COMMIT} SOURCE_DIR ${CLONE} BINARY_DIR ${CLONE}/build)
set(CMAKE_CXX_COMPILER_LAUNCHER env -C ${CLONE}/build CCACHE_BASEDIR=${CLONE} ccache)
FetchContent_MakeAvailable(jrjc)
unset(CMAKE_CXX_COMPILER_LAUNCHER)

add_executable(cpp_host ${jrjc_SOURCE_DIR}/examples/embed/host.cpp)
target_link_libraries(cpp_host PRIVATE jrjc::jrjc)
