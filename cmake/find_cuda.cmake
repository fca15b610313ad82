# Sets `cuda_found` if there is an nvcc that can build lanesort, and otherwise says why there is none.

include(CheckLanguage)

# CMake itself looks only on PATH, and NVIDIA's packages put nvcc off it.
if(NOT DEFINED CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
  find_program(found_nvcc nvcc PATHS /usr/local/cuda/bin NO_CACHE)
  if(found_nvcc)
    set(ENV{CUDACXX} ${found_nvcc})
  endif()
endif()

set(cuda_found OFF)
if(NOT DEFINED LANESORT_CUDA)
  check_language(CUDA)
  if(CMAKE_CUDA_COMPILER)
    execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --version OUTPUT_VARIABLE nvcc_version)
    if(nvcc_version MATCHES "release ([0-9.]+)" AND CMAKE_MATCH_1 VERSION_LESS 12)
      message(WARNING "lanesort is built without CUDA: ${CMAKE_CUDA_COMPILER} is of CUDA ${CMAKE_MATCH_1}, and it needs 12")
    else()
      set(cuda_found ON)
    endif()
  elseif(DEFINED ENV{CUDACXX})
    message(WARNING "lanesort is built without CUDA: $ENV{CUDACXX} cannot compile a test program")
  endif()
endif()
