jrjc_layer(syntax HIDES jrjc_grammar)
jrjc_layer(check USES jrjc_syntax)
jrjc_layer(terms USES jrjc_check)
jrjc_layer(audit USES jrjc_terms)

file(GLOB library_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/stdlib/*.stan)
set(embed_script ${PROJECT_SOURCE_DIR}/cmake/embed_library.cmake)
add_custom_command(
  OUTPUT embedded_library.cpp
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=embedded_library.cpp "-DFILES=${library_files}" -P ${embed_script}
  DEPENDS ${library_files} ${embed_script}
  COMMENT "Embedding the library"
  VERBATIM)
target_sources(jrjc_check PRIVATE embedded_library.cpp)

jrjc_layer(structure USES jrjc_terms)
jrjc_layer(ir USES jrjc_native)
jrjc_layer(lower USES jrjc_ir jrjc_check)
jrjc_layer(maps USES jrjc_lower)
jrjc_layer(passes USES jrjc_ir)
jrjc_layer(rows USES jrjc_passes)
jrjc_layer(autodiff USES jrjc_ir)

jrjc_layer(codegen USES jrjc_ir HIDES jrjc_llvm)
jrjc_layer(jit USES jrjc_codegen HIDES jrjc_llvm)
jrjc_layer(pipeline USES jrjc_lower jrjc_codegen HIDES jrjc_passes jrjc_rows jrjc_autodiff)

# Cached machine code is valid only for the code generator that made it.
file(GLOB generator_files CONFIGURE_DEPENDS ir/* codegen/* ${PROJECT_SOURCE_DIR}/stdlib/native/natives.h)
set(digest_script ${PROJECT_SOURCE_DIR}/cmake/digest_files.cmake)
add_custom_command(
  OUTPUT generator_digest.inc
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=generator_digest.inc "-DFILES=${generator_files}" -P ${digest_script}
  DEPENDS ${generator_files} ${digest_script}
  VERBATIM)
target_sources(jrjc_jit PRIVATE generator_digest.inc)
target_include_directories(jrjc_jit PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
