# A project that uses lanesort as any other would: from an install, or from the git repository LANESORT_URL.

cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

if(LANESORT_URL)
  include(FetchContent)
  FetchContent_Declare(lanesort GIT_REPOSITORY ${LANESORT_URL} GIT_TAG ${LANESORT_TAG})
  FetchContent_MakeAvailable(lanesort)
else()
  find_package(lanesort 0.1 REQUIRED) # as a program written for an earlier release asks
  find_package(lanesort 0.2 REQUIRED)
endif()

if(OWN_CUB)
  enable_language(CUDA)
  add_executable(consumer own_cub.cu)
  target_compile_features(consumer PRIVATE cuda_std_17)
  target_compile_options(consumer PRIVATE --default-stream=per-thread)
else()
  add_executable(consumer consumer.cpp)
  set_target_properties(consumer PROPERTIES CXX_STANDARD 17 CXX_EXTENSIONS OFF NO_SYSTEM_FROM_IMPORTED ON)
  target_compile_options(consumer PRIVATE -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror)
endif()
target_link_libraries(consumer PRIVATE lanesort::lanesort)
