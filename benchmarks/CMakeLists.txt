find_package(CLI11 CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)

file(GLOB bench_sources CONFIGURE_DEPENDS *.cpp cases/*.cpp random/*.cpp)
add_executable(lanesort_bench ${bench_sources} ../tests/support/sampling_reference.cpp)
target_include_directories(lanesort_bench PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(lanesort_bench PRIVATE lanesort::lanesort CLI11::CLI11 nlohmann_json::nlohmann_json)
target_compile_definitions(
  lanesort_bench PRIVATE LANESORT_WITH_CUDA=$<BOOL:${LANESORT_CUDA}> LANESORT_WITH_OPENCL=$<BOOL:${LANESORT_OPENCL}>
                         BENCH_DIRECTORY="${CMAKE_CURRENT_SOURCE_DIR}")
# The standard library's sorts are the only host code here whose speed matters.
target_compile_options(lanesort_bench PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O1>)
set_source_files_properties(std_sort.cpp PROPERTIES COMPILE_OPTIONS -O3)

if(LANESORT_CUDA)
  file(GLOB bench_kernels CONFIGURE_DEPENDS kernels/*.cl)
  set(includes "")
  set(stems "")
  foreach(path IN LISTS bench_kernels)
    cmake_path(GET path STEM stem)
    string(APPEND includes "namespace ${stem} {\n#include \"benchmarks/kernels/${stem}.cl\"\n}\n")
    string(APPEND stems " X(${stem})")
  endforeach()
  file(CONFIGURE OUTPUT bench_kernels.cuh CONTENT "@includes@#define BENCH_KERNELS(X)@stems@\n" @ONLY)

  # Shared, because the PyTorch process loads it too: it sorts the same bits, behind the same cold cache.
  add_library(lanesort_bench_kernels SHARED cuda/kernels.cu)
  target_include_directories(lanesort_bench_kernels PRIVATE ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR})

  target_sources(lanesort_bench PRIVATE cuda/cub.cu cuda/rig.cpp)
  target_link_libraries(lanesort_bench PRIVATE lanesort_bench_kernels CUDA::cudart_static)
  target_compile_definitions(lanesort_bench PRIVATE BENCH_KERNEL_LIBRARY="$<TARGET_FILE:lanesort_bench_kernels>")
endif()

if(LANESORT_OPENCL)
  target_sources(lanesort_bench PRIVATE opencl/boost_compute.cpp opencl/rig.cpp)
  target_link_libraries(lanesort_bench PRIVATE OpenCL::OpenCL Boost::headers)
  target_compile_definitions(lanesort_bench PRIVATE CL_TARGET_OPENCL_VERSION=120)
endif()
