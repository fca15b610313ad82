# Install rules, and the package that find_package(lanesort) finds.

include(CMakePackageConfigHelpers)
set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/lanesort)

install(TARGETS lanesort EXPORT lanesort-targets)
install(DIRECTORY include/ TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(EXPORT lanesort-targets NAMESPACE lanesort:: DESTINATION ${package_directory})

configure_package_config_file(cmake/lanesort-config.cmake.in lanesort-config.cmake
                              INSTALL_DESTINATION ${package_directory})
write_basic_package_version_file(lanesort-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/lanesort-config.cmake ${PROJECT_BINARY_DIR}/lanesort-config-version.cmake
        DESTINATION ${package_directory})
