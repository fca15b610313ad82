# Each example checks its own result, so each is a test too. It exits 77 where it finds no device.
function(add_example source)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE lanesort::lanesort ${ARGN})
  add_test(NAME example.${name} COMMAND ${name})
  set_tests_properties(example.${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

add_example(first_sort.cpp)
add_example(compare_devices.cpp)
add_example(sample_tokens.cpp)
add_example(route_experts.cpp)
add_example(sort_splats.cpp)
if(LANESORT_CUDA)
  add_example(cuda_application.cu CUDA::cudart_static)
  add_example(cuda_transform.cu CUDA::cudart_static)
endif()
if(LANESORT_OPENCL)
  add_example(opencl_application.cpp OpenCL::OpenCL)
endif()

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
if(MPI_CXX_FOUND AND MPIEXEC_EXECUTABLE)
  add_executable(mpi_shards mpi_shards.cpp)
  target_link_libraries(mpi_shards PRIVATE lanesort::lanesort MPI::MPI_CXX)
  # Open MPI's settings for a container, which has root for a user and may have fewer cores than ranks.
  set(container OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
                PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe)
  foreach(ranks 2 4)
    add_test(NAME example.mpi_shards.${ranks} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks}
                                                      $<TARGET_FILE:mpi_shards>)
    set_tests_properties(example.mpi_shards.${ranks} PROPERTIES SKIP_RETURN_CODE 77 PROCESSORS ${ranks} TIMEOUT 600
                         ENVIRONMENT "${container};POCL_WORK_GROUP_SPECIALIZATION=0")
  endforeach()
endif()
