set(JRJC_PUBLIC_HEADERS ${PROJECT_SOURCE_DIR}/support/include ${PROJECT_SOURCE_DIR}/runtime/include)

# What every target of the project shares: include roots, warnings and fmt.
add_library(jrjc_common INTERFACE)
target_include_directories(jrjc_common INTERFACE ${PROJECT_SOURCE_DIR} ${JRJC_PUBLIC_HEADERS})
# Clang 19 blames the caller of std::stable_sort for a deprecated function inside libstdc++ 12.
target_compile_options(jrjc_common INTERFACE -Wall -Wextra -Wno-missing-field-initializers -Wno-deprecated-declarations
                                             $<$<BOOL:${JRJC_WARNINGS_AS_ERRORS}>:-Werror>)
target_link_libraries(jrjc_common INTERFACE fmt::fmt Threads::Threads)

# jrjc_layer(FOLDER [USES target...] [HIDES target...])
# Makes the sources of FOLDER the static library jrjc_FOLDER. USES lists the layers below it, besides support;
# HIDES lists libraries whose headers must not reach the layers above. The calls' order is the layers'
# order: the test `layers` fails on an include of a later one.
function(jrjc_layer folder)
  cmake_parse_arguments(layer "" "" "USES;HIDES" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(jrjc_${folder} STATIC ${sources})
  target_link_libraries(jrjc_${folder} PUBLIC jrjc_common ${layer_USES} PRIVATE ${layer_HIDES})
  if(NOT folder STREQUAL support)
    target_link_libraries(jrjc_${folder} PUBLIC jrjc_support)
  endif()
  set_property(GLOBAL APPEND PROPERTY JRJC_LAYERS jrjc_${folder})
  set_property(GLOBAL APPEND PROPERTY JRJC_LAYER_FOLDERS ${CMAKE_CURRENT_SOURCE_DIR}/${folder})
endfunction()
