find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

file(GLOB python_sources CONFIGURE_DEPENDS *.cpp)
nanobind_add_module(lanesort_python NB_SUPPRESS_WARNINGS ${python_sources})
target_compile_options(nanobind-static PRIVATE -w)
target_compile_definitions(lanesort_python PRIVATE LANESORT_WITH_CUDA=$<BOOL:${LANESORT_CUDA}>)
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
