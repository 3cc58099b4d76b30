# libjrjc: the C++ and C APIs with all that they need, as one shared library.

file(GLOB capi_sources CONFIGURE_DEPENDS runtime/capi/*.cpp)
add_library(jrjc_shared SHARED ${capi_sources})
add_library(jrjc::jrjc ALIAS jrjc_shared)

# The objects themselves, since an archive would give only those that the C API calls.
get_property(layers GLOBAL PROPERTY JRJC_LAYERS)
foreach(layer IN LISTS layers)
  target_sources(jrjc_shared PRIVATE $<TARGET_OBJECTS:${layer}>)
endforeach()
target_link_libraries(jrjc_shared PRIVATE ${layers})

target_compile_definitions(jrjc_shared PRIVATE JRJC_VERSION="${PROJECT_VERSION}")
target_compile_features(jrjc_shared INTERFACE cxx_std_20)
target_include_directories(jrjc_shared INTERFACE "$<BUILD_INTERFACE:${JRJC_PUBLIC_HEADERS}>")

set(exports ${CMAKE_CURRENT_LIST_DIR}/exports.map)
target_link_options(jrjc_shared PRIVATE LINKER:--version-script=${exports},--exclude-libs=ALL,-Bsymbolic-functions)
# No static destructor runs (see runtime/capi/exit.cpp), so the library is never unloaded either.
target_link_options(jrjc_shared PRIVATE LINKER:--wrap=__cxa_atexit,-z,nodelete)
# Before 1.0, each minor version may change the C++ API.
set_target_properties(
  jrjc_shared
  PROPERTIES OUTPUT_NAME jrjc
             EXPORT_NAME jrjc
             VERSION ${PROJECT_VERSION}
             SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
             LINK_DEPENDS ${exports})
