find_package(Eigen3 REQUIRED NO_MODULE)
find_package(RapidJSON REQUIRED)
find_package(ZLIB REQUIRED)

jrjc_layer(data HIDES ZLIB::ZLIB)
jrjc_layer(model USES jrjc_data jrjc_maps jrjc_native jrjc_terms HIDES jrjc_pipeline jrjc_jit)
jrjc_layer(kernels HIDES jrjc_native Eigen3::Eigen)
jrjc_layer(diagnostics USES jrjc_kernels HIDES Eigen3::Eigen)
jrjc_layer(approx USES jrjc_diagnostics HIDES Eigen3::Eigen)
jrjc_layer(latent USES jrjc_approx jrjc_model HIDES Eigen3::Eigen)
jrjc_layer(search USES jrjc_approx jrjc_structure HIDES Eigen3::Eigen)
jrjc_layer(evidence USES jrjc_latent jrjc_search)
jrjc_layer(draws USES jrjc_diagnostics HIDES nlohmann_json::nlohmann_json jrjc_data)
jrjc_layer(summary USES jrjc_draws HIDES jrjc_evidence nlohmann_json::nlohmann_json)
jrjc_layer(report USES jrjc_summary)
jrjc_layer(jumps USES jrjc_evidence jrjc_draws)
jrjc_layer(manifest USES jrjc_data jrjc_check)
jrjc_layer(priors USES jrjc_audit jrjc_model jrjc_evidence HIDES Eigen3::Eigen)
jrjc_layer(spaces USES jrjc_jumps jrjc_draws jrjc_manifest jrjc_priors)
jrjc_layer(chains USES jrjc_spaces jrjc_report HIDES ZLIB::ZLIB)
jrjc_layer(compare USES jrjc_spaces jrjc_summary HIDES nlohmann_json::nlohmann_json)
jrjc_layer(generate USES jrjc_spaces)
jrjc_layer(loo USES jrjc_generate jrjc_summary)
jrjc_layer(api HIDES jrjc_chains jrjc_compare jrjc_loo)

# `#pragma omp simd` lets the sums of a marked loop be reordered. It needs no OpenMP runtime.
foreach(layer kernels diagnostics latent spaces)
  target_compile_options(jrjc_${layer} PRIVATE -fopenmp-simd)
endforeach()
# Square roots are vectorised only if they need not set errno.
target_compile_options(jrjc_latent PRIVATE -fno-math-errno)
foreach(layer draws report compare api)
  target_compile_definitions(jrjc_${layer} PRIVATE JRJC_VERSION="${PROJECT_VERSION}")
endforeach()

find_package(CLI11 REQUIRED)
# Full optimisation of CLI11 is much work at build time, and with none it would delay every start.
set_source_files_properties(cli/arguments.cpp PROPERTIES COMPILE_OPTIONS -O1)
file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(jrjc ${cli_sources})
target_link_libraries(jrjc PRIVATE jrjc_common jrjc_api CLI11::CLI11)
# Relocating LLVM's tables would be an eighth of a small model's time to its first gradient.
target_link_options(jrjc PRIVATE -no-pie)
set_target_properties(jrjc PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

if(JRJC_SANITIZE)
  # RapidJSON 1.1 adds to the null pointer of its empty stack, only to compare the sum.
  set_source_files_properties(data/json_reader.cpp manifest/json_node.cpp
                              PROPERTIES COMPILE_OPTIONS -fno-sanitize=pointer-overflow)
endif()
