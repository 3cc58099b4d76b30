# LLVM is linked statically, which starts some ten milliseconds sooner.
find_package(LLVM 19.1 REQUIRED CONFIG)
llvm_map_components_to_libnames(llvm_libraries nativecodegen orcjit scalaropts)
add_library(jrjc_llvm INTERFACE)
target_include_directories(jrjc_llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(jrjc_llvm INTERFACE ${llvm_libraries})
target_link_options(jrjc_llvm INTERFACE -Wl,--gc-sections -Wl,--as-needed)
