# What users get: the exported symbols, the install rules, the package that find_package(lanesort) finds, and
# the archive that CPack makes of it.

if(LANESORT_SHARED)
  target_link_options(lanesort PRIVATE LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/exports.map)
endif()

include(CMakePackageConfigHelpers)
set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/lanesort)

install(TARGETS lanesort EXPORT lanesort-targets)
install(DIRECTORY include/ TYPE INCLUDE)
# What transform.cuh compiles into a user's program.
set(engine halves.cl integers.h layout.cl layout.h map.cl map.h packs.cl)
list(TRANSFORM engine PREPEND kernels/)
install(FILES ${engine} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/lanesort/detail/kernels)
install(FILES LICENSE TYPE DOC)
install(EXPORT lanesort-targets NAMESPACE lanesort:: DESTINATION ${package_directory})

configure_package_config_file(cmake/lanesort-config.cmake.in lanesort-config.cmake
                              INSTALL_DESTINATION ${package_directory})
write_basic_package_version_file(lanesort-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/lanesort-config.cmake ${PROJECT_BINARY_DIR}/lanesort-config-version.cmake
        DESTINATION ${package_directory})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  include(CPack)
endif()
