# The package, in python/ of the build tree, and what goes into a wheel.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind 2 REQUIRED CONFIG)

set(package ${PROJECT_BINARY_DIR}/python/jrjc)
nanobind_add_module(jrjc_python NOMINSIZE NB_SUPPRESS_WARNINGS src/module.cpp src/model.cpp)
target_link_libraries(jrjc_python PRIVATE jrjc::jrjc)
target_compile_options(jrjc_python PRIVATE -Wall -Wextra -Wno-missing-field-initializers)
set_target_properties(jrjc_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})

# Both languages select with the same programs, and an R package can hold only what is in its folder.
file(GLOB programs CONFIGURE_DEPENDS ../r/inst/stan/*.stan)
file(GLOB modules CONFIGURE_DEPENDS jrjc/*.*)
file(MAKE_DIRECTORY ${package})
foreach(file IN LISTS programs modules)
  cmake_path(GET file FILENAME name)
  file(CREATE_LINK ${file} ${package}/${name} SYMBOLIC)
endforeach()

if(SKBUILD)
  # A wheel cannot hold the links between the library's names.
  set_property(TARGET jrjc_shared PROPERTY VERSION)
  set_target_properties(jrjc_python PROPERTIES INSTALL_RPATH $ORIGIN)
  set_target_properties(jrjc jrjc_shared PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS jrjc_python jrjc_shared LIBRARY DESTINATION jrjc NAMELINK_SKIP)
  install(TARGETS jrjc DESTINATION ${SKBUILD_SCRIPTS_DIR})
  install(FILES ${programs} DESTINATION jrjc)
endif()
