# The CUDA backend. The runtime is linked statically, so the library loads on a machine without a driver.

if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(wants_default_architectures ON)
endif()
enable_language(CUDA)

# Machine code for Turing, Ampere, Hopper and Blackwell, which runs on any driver of the toolkit's major version.
# Ada runs Ampere's. The driver compiles Hopper's PTX for any other GPU that is newer.
if(wants_default_architectures)
  set(architectures 75-real 80-real 90)
  if(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 12.8)
    list(APPEND architectures 100-real 120-real)
  endif()
  set(CMAKE_CUDA_ARCHITECTURES "${architectures}" CACHE STRING "CUDA architectures" FORCE)
endif()
find_package(CUDAToolkit 12 REQUIRED)

file(GLOB cuda_kernels CONFIGURE_DEPENDS cuda/*.cu cuda/kernels/*.cu)
file(GLOB cuda_host_sources CONFIGURE_DEPENDS cuda/*.cpp)
target_sources(lanesort_objects PRIVATE ${cuda_kernels} ${cuda_host_sources})
set_target_properties(lanesort_objects PROPERTIES CUDA_ARCHITECTURES "${CMAKE_CUDA_ARCHITECTURES}")
# As a flag, because the CMake of Debian 12 does not know that nvcc has C++20.
add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:-std=c++20>")
target_compile_options(lanesort_objects PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:-std=c++20;-Xfatbin=-compress-all>")
# Kernels branch on their parameters with a plain `if`, so some variants have loops that cannot be reached.
target_compile_options(lanesort_objects PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-diag-suppress=128>)
list(APPEND lanesort_links CUDA::cudart_static ${CMAKE_DL_LIBS})
