find_program(ANTLR_TOOL antlr4 REQUIRED)
find_path(ANTLR_INCLUDE_DIR antlr4-runtime.h PATH_SUFFIXES antlr4-runtime REQUIRED)
# The static runtime saves a program the time to load and relocate the shared one. Debian's is not
# position-independent, so libjrjc takes the shared one.
find_library(ANTLR_RUNTIME NAMES libantlr4-runtime.a antlr4-runtime NAMES_PER_DIR REQUIRED)
find_library(ANTLR_SHARED_RUNTIME antlr4-runtime REQUIRED)
set(runtime "$<IF:$<STREQUAL:$<TARGET_PROPERTY:TYPE>,SHARED_LIBRARY>,${ANTLR_SHARED_RUNTIME},${ANTLR_RUNTIME}>")

set(grammars StanLexer.g4 StanParser.g4)
set(generated StanLexer.cpp StanLexer.h StanParser.cpp StanParser.h)
list(TRANSFORM generated PREPEND ${CMAKE_CURRENT_BINARY_DIR}/)
add_custom_command(
  OUTPUT ${generated}
  COMMAND ${ANTLR_TOOL} -Dlanguage=Cpp -Werror -no-listener -no-visitor -package jrjc_grammar
          -o ${CMAKE_CURRENT_BINARY_DIR} -lib ${CMAKE_CURRENT_BINARY_DIR} ${grammars}
  DEPENDS ${grammars}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  COMMENT "Generating the Stan parser")

add_library(jrjc_grammar STATIC ${generated})
# ANTLR 4.7 writes u8 literals that C++20 refuses.
set_target_properties(jrjc_grammar PROPERTIES CXX_STANDARD 17 EXPORT_COMPILE_COMMANDS OFF)
target_compile_options(jrjc_grammar PRIVATE -w)
target_include_directories(jrjc_grammar SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR} ${ANTLR_INCLUDE_DIR})
target_link_libraries(jrjc_grammar PUBLIC ${runtime} Threads::Threads)
# Before 4.10, the runtime needs libuuid.
if(EXISTS ${ANTLR_INCLUDE_DIR}/support/guid.h)
  target_link_libraries(jrjc_grammar PUBLIC uuid)
endif()
