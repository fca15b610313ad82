# A project of its own, which uses an installed lanesort. scripts/ggml.sh builds and tests it.
cmake_minimum_required(VERSION 3.25)
project(ggml_lanesort LANGUAGES C CXX)

set(LLAMA_CPP_SOURCE "" CACHE PATH "The source of llama.cpp, which holds ggml/ and tests/")
find_package(lanesort REQUIRED)

# The program and the backend that it loads must share one copy of ggml.
set(BUILD_SHARED_LIBS ON)
add_subdirectory(${LLAMA_CPP_SOURCE}/ggml ggml EXCLUDE_FROM_ALL SYSTEM)
add_executable(test-backend-ops ${LLAMA_CPP_SOURCE}/tests/test-backend-ops.cpp)
target_link_libraries(test-backend-ops PRIVATE ggml)

add_library(ggml-lanesort MODULE backend.cpp buffer.cpp operations.cpp)
target_include_directories(ggml-lanesort SYSTEM PRIVATE ${LLAMA_CPP_SOURCE}/ggml/src)
target_link_libraries(ggml-lanesort PRIVATE ggml-base lanesort::lanesort)

add_executable(mixed_graph mixed_graph.cpp)
target_link_libraries(mixed_graph PRIVATE ggml)

foreach(own ggml-lanesort mixed_graph)
  target_compile_features(${own} PRIVATE cxx_std_20)
  target_compile_options(${own} PRIVATE -Wall -Wextra -Wconversion -Wno-missing-field-initializers -Werror)
endforeach()
