# What every target of the project shares: include roots, warnings and fmt.
add_library(jrjc_common INTERFACE)
target_include_directories(jrjc_common INTERFACE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/runtime/include)
target_compile_options(jrjc_common INTERFACE -Wall -Wextra -Wno-missing-field-initializers
                                             $<$<BOOL:${JRJC_WARNINGS_AS_ERRORS}>:-Werror>)
target_link_libraries(jrjc_common INTERFACE fmt::fmt Threads::Threads)

# jrjc_layer(FOLDER [USES target...] [HIDES target...])
# Makes the sources of FOLDER the static library jrjc_FOLDER. USES lists the layers below it;
# HIDES lists libraries whose headers must not reach the layers above.
function(jrjc_layer folder)
  cmake_parse_arguments(layer "" "" "USES;HIDES" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(jrjc_${folder} STATIC ${sources})
  target_link_libraries(jrjc_${folder} PUBLIC jrjc_common ${layer_USES} PRIVATE ${layer_HIDES})
  set_property(GLOBAL APPEND PROPERTY JRJC_LAYERS jrjc_${folder})
endfunction()
