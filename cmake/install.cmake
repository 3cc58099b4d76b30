# The installed tree. It holds no absolute path of its own, so it can be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# Libraries outside the system's folders, such as those of a conda environment, stay where they were found.
set_target_properties(jrjc jrjc_shared PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS jrjc)
install(TARGETS jrjc_shared EXPORT jrjc INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY support/include/jrjc runtime/include/jrjc TYPE INCLUDE)
install(DIRECTORY docs examples TYPE DOC PATTERN __pycache__ EXCLUDE)
install(FILES README.md CHANGELOG.md TYPE DOC)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/jrjc)
install(EXPORT jrjc NAMESPACE jrjc:: FILE jrjcConfig.cmake DESTINATION ${package_folder})
write_basic_package_version_file(jrjcConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/jrjcConfigVersion.cmake DESTINATION ${package_folder})

file(RELATIVE_PATH pc_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
file(RELATIVE_PATH pc_to_includes ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/jrjc.pc.in jrjc.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/jrjc.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
