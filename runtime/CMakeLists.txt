find_package(Eigen3 REQUIRED NO_MODULE)
find_package(RapidJSON REQUIRED)

jrjc_layer(data HIDES jrjc_system)
jrjc_layer(model USES jrjc_native jrjc_check HIDES jrjc_pipeline jrjc_jit jrjc_system)
jrjc_layer(kernels USES jrjc_native HIDES Eigen3::Eigen)
jrjc_layer(diagnostics USES jrjc_kernels HIDES Eigen3::Eigen)
# `#pragma omp simd` lets the sums of a marked loop be reordered. It needs no OpenMP runtime.
target_compile_options(jrjc_kernels PRIVATE -fopenmp-simd)
target_compile_options(jrjc_diagnostics PRIVATE -fopenmp-simd)

jrjc_layer(priors USES jrjc_audit jrjc_model)
find_package(ZLIB REQUIRED)
jrjc_layer(system)
jrjc_layer(jumps USES jrjc_diagnostics HIDES Eigen3::Eigen)
jrjc_layer(output USES jrjc_diagnostics jrjc_system HIDES nlohmann_json::nlohmann_json jrjc_data)
jrjc_layer(report USES jrjc_output)
jrjc_layer(space USES jrjc_jumps jrjc_output jrjc_data jrjc_priors jrjc_model jrjc_check)
jrjc_layer(chains USES jrjc_space jrjc_report HIDES ZLIB::ZLIB)
jrjc_layer(family USES jrjc_space)
target_compile_options(jrjc_family PRIVATE -fopenmp-simd)
jrjc_layer(api HIDES jrjc_chains jrjc_family)
# Clang 19 blames the caller of std::stable_sort for a deprecated function inside libstdc++ 12.
foreach(layer jumps output space)
  target_compile_options(jrjc_${layer} PRIVATE -Wno-deprecated-declarations)
endforeach()
foreach(layer system output report api)
  target_compile_definitions(jrjc_${layer} PRIVATE JRJC_VERSION="${PROJECT_VERSION}")
endforeach()

find_package(CLI11 REQUIRED)
# Parsing a command line is no work at run time, and optimising CLI11 is much work at build time.
set_source_files_properties(cli/arguments.cpp PROPERTIES COMPILE_OPTIONS -O0)
file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(jrjc ${cli_sources})
target_link_libraries(jrjc PRIVATE jrjc_common jrjc_api CLI11::CLI11)
set_target_properties(jrjc PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

if(JRJC_SANITIZE)
  # RapidJSON 1.1 adds to the null pointer of its empty stack, only to compare the sum.
  set_source_files_properties(data/json_reader.cpp space/json_node.cpp
                              PROPERTIES COMPILE_OPTIONS -fno-sanitize=pointer-overflow)
endif()
