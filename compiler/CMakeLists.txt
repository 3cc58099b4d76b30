jrjc_layer(syntax HIDES jrjc_grammar)
jrjc_layer(check USES jrjc_syntax)
jrjc_layer(audit USES jrjc_check)

file(GLOB library_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/stdlib/*.stan)
set(embed_script ${PROJECT_SOURCE_DIR}/cmake/embed_library.cmake)
add_custom_command(
  OUTPUT embedded_library.cpp
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=embedded_library.cpp "-DFILES=${library_files}" -P ${embed_script}
  DEPENDS ${library_files} ${embed_script}
  COMMENT "Embedding the library"
  VERBATIM)
target_sources(jrjc_check PRIVATE embedded_library.cpp)
