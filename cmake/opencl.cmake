# The OpenCL backend. Kernel files are embedded as text and compiled by the driver on first use.

find_package(OpenCL REQUIRED)
find_package(Boost CONFIG REQUIRED)

file(GLOB opencl_sources CONFIGURE_DEPENDS opencl/*.cpp)
file(GLOB embedded CONFIGURE_DEPENDS kernels/*.cl kernels/*.h opencl/*.cl)
set(embedded_source ${PROJECT_BINARY_DIR}/generated/embedded_files.cpp)
add_custom_command(
  OUTPUT ${embedded_source}
  COMMAND ${CMAKE_COMMAND} "-DFILES=${embedded}" -DOUTPUT=${embedded_source} -P ${CMAKE_CURRENT_LIST_DIR}/embed.cmake
  DEPENDS ${embedded} ${CMAKE_CURRENT_LIST_DIR}/embed.cmake
  VERBATIM)

target_sources(lanesort_objects PRIVATE ${opencl_sources} ${embedded_source})
target_compile_definitions(lanesort_objects PUBLIC CL_TARGET_OPENCL_VERSION=120)
target_link_libraries(lanesort_objects PRIVATE Boost::headers)
list(APPEND lanesort_links OpenCL::OpenCL)
