find_package(Eigen3 REQUIRED NO_MODULE)
find_package(RapidJSON REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)

jrjc_layer(data HIDES ${CSV_LIBRARY})
jrjc_layer(model USES jrjc_native jrjc_check HIDES jrjc_pipeline jrjc_jit)
jrjc_layer(kernels USES jrjc_native HIDES Eigen3::Eigen)
jrjc_layer(diagnostics USES jrjc_kernels HIDES Eigen3::Eigen)
# `#pragma omp simd` lets the sums of a marked loop be reordered. It needs no OpenMP runtime.
target_compile_options(jrjc_kernels PRIVATE -fopenmp-simd)
target_compile_options(jrjc_diagnostics PRIVATE -fopenmp-simd)

jrjc_layer(priors USES jrjc_audit jrjc_model)
jrjc_layer(output USES jrjc_diagnostics jrjc_model HIDES nlohmann_json::nlohmann_json ${CSV_LIBRARY})
jrjc_layer(space USES jrjc_output jrjc_data jrjc_check HIDES nlohmann_json::nlohmann_json)
jrjc_layer(api HIDES jrjc_space)
target_compile_definitions(jrjc_api PRIVATE JRJC_VERSION="${PROJECT_VERSION}")

find_package(CLI11 REQUIRED)
# Parsing a command line is no work at run time, and optimising CLI11 is much work at build time.
set_source_files_properties(cli/arguments.cpp PROPERTIES COMPILE_OPTIONS -O0)
file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(jrjc ${cli_sources})
target_link_libraries(jrjc PRIVATE jrjc_common jrjc_api CLI11::CLI11)
set_target_properties(jrjc PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
