find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

# JAX needs the headers of XLA that jaxlib carries. As with a backend, it is on if they are found.
execute_process(COMMAND ${Python_EXECUTABLE} -c "import jaxlib; print(jaxlib.__path__[0])" OUTPUT_VARIABLE jaxlib
                OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
string(COMPARE NOTEQUAL "${jaxlib}" "" jaxlib_found)
option(LANESORT_JAX "Let the Python module take JAX's arrays" ${jaxlib_found})

nanobind_add_module(lanesort_python NB_SUPPRESS_WARNINGS NOMINSIZE
                    calls.cpp gil.cpp module.cpp operations.cpp places.cpp request.cpp)
if(LANESORT_JAX)
  target_sources(lanesort_python PRIVATE xla.cpp)
  target_include_directories(lanesort_python SYSTEM PRIVATE ${jaxlib}/include)
endif()
target_compile_options(nanobind-static PRIVATE -w)
target_compile_definitions(lanesort_python PRIVATE LANESORT_WITH_CUDA=$<BOOL:${LANESORT_CUDA}>
                                                   LANESORT_WITH_JAX=$<BOOL:${LANESORT_JAX}>)
target_link_libraries(lanesort_python PRIVATE lanesort::lanesort)
# Keeps the static CUDA runtime apart from PyTorch's and CuPy's.
target_link_options(lanesort_python PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(lanesort_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY lanesort)
install(TARGETS lanesort_python LIBRARY DESTINATION lanesort COMPONENT python EXCLUDE_FROM_ALL)

# With this directory of the build on PYTHONPATH, the package works without being installed.
file(GLOB package_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} lanesort/*.py)
foreach(name IN LISTS package_files)
  configure_file(${name} ${name} COPYONLY)
endforeach()
