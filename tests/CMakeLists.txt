find_package(doctest REQUIRED)

# Tests are built without optimisation: the work is in the layers that they call.
add_library(jrjc_test_main STATIC main.cpp)
target_link_libraries(jrjc_test_main PUBLIC jrjc_common doctest::doctest)
target_compile_options(jrjc_test_main PUBLIC -O0)
target_compile_definitions(jrjc_test_main PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)

# jrjc_test(FOLDER target...)
# Makes the sources of FOLDER one test program, which runs in the project's root.
function(jrjc_test folder)
  string(REPLACE "/" "_" name "test_${folder}")
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE jrjc_test_main ${ARGN})
  add_test(NAME ${folder} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endfunction()
jrjc_test(compiler/check jrjc_check)
jrjc_test(data jrjc_data)
jrjc_test(diagnostics jrjc_diagnostics)
jrjc_test(kernels jrjc_diagnostics)
jrjc_test(stdlib/native jrjc_native)
