# The CUDA backend. The runtime is linked statically, so the library loads on a machine without a driver.

# Machine code for Hopper, and PTX that the driver compiles for every other GPU from Turing on.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES "75-virtual;90-real" CACHE STRING "CUDA architectures")
endif()
enable_language(CUDA)
find_package(CUDAToolkit 12 REQUIRED)

file(GLOB cuda_kernels CONFIGURE_DEPENDS cuda/kernels/*.cu)
file(GLOB cuda_host_sources CONFIGURE_DEPENDS cuda/*.cpp)
target_sources(lanesort_objects PRIVATE ${cuda_kernels} ${cuda_host_sources})
set_target_properties(lanesort_objects PROPERTIES CUDA_ARCHITECTURES "${CMAKE_CUDA_ARCHITECTURES}")
# As a flag, because the CMake of Debian 12 does not know that nvcc has C++20.
add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:-std=c++20>")
target_compile_options(lanesort_objects PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:-std=c++20;-Xfatbin=-compress-all>")
# Kernels branch on their parameters with a plain `if`, so some variants have loops that cannot be reached.
target_compile_options(lanesort_objects PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-diag-suppress=128>)
list(APPEND lanesort_links CUDA::cudart_static)
