find_package(doctest REQUIRED)

file(GLOB test_sources CONFIGURE_DEPENDS *.cpp support/*.cpp)
if(LANESORT_CUDA)
  list(APPEND test_sources every_helper.cu transform_functors.cu)
endif()
add_executable(lanesort_tests ${test_sources})
target_link_libraries(lanesort_tests PRIVATE lanesort_objects doctest::doctest)
target_compile_definitions(lanesort_tests PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
lanesort_add_kernels(lanesort_tests tests/every_helper_kernel.cl)
list(TRANSFORM lanesort_kernels REPLACE "^.*/(.*)_kernel\\.cl$" "\\1" OUTPUT_VARIABLE kernel_stems)
list(JOIN kernel_stems " " kernel_stems)
set_source_files_properties(operations_test.cpp PROPERTIES COMPILE_DEFINITIONS LANESORT_KERNEL_STEMS="${kernel_stems}")
# The references are short loops; optimising the tests further costs more build time than it saves.
target_compile_options(lanesort_tests PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O1>)

# Runs the tests on every core; support/main.cpp has the options. It is skipped where it finds no device.
function(add_suite name)
  add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/shard.sh ${ARGN})
  # Otherwise PoCL compiles a kernel again for each size of work-group.
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 RUN_SERIAL ON TIMEOUT 3000
                                          ENVIRONMENT POCL_WORK_GROUP_SPECIALIZATION=0)
endfunction()

set(tests $<TARGET_FILE:lanesort_tests>)
# These cases build the most OpenCL programs, which takes PoCL minutes.
set(variant_cases "*each change of kernel*,*strides and options from seed*,*specialization constants,*every kernel of the*")
foreach(backend cuda opencl)
  add_suite(${backend} ${tests} --backend=${backend} --test-suite-exclude=large --test-case-exclude=${variant_cases})
  add_suite(${backend}.variants ${tests} --backend=${backend} --test-suite-exclude=large --test-case=${variant_cases})
  add_suite(${backend}.large ${tests} --backend=${backend} --gpus --test-suite=large)
endforeach()
if(LANESORT_OPENCL)
  add_suite(opencl.portable env LANESORT_OPENCL_PORTABLE=1 ${tests} --backend=opencl --gpus)
  add_suite(oclgrind ${CMAKE_CURRENT_SOURCE_DIR}/oclgrind.sh ${tests} --backend=opencl --test-suite=races)
  set_tests_properties(opencl.variants oclgrind PROPERTIES LABELS slow)
endif()

set(package_checks install archive)
if(LANESORT_SHARED)
  list(APPEND package_checks exports)
endif()
if(LANESORT_CUDA)
  list(APPEND package_checks own_cub)
endif()
foreach(check IN LISTS package_checks)
  add_test(NAME package.${check} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/check.sh ${check} ${PROJECT_BINARY_DIR})
  set_tests_properties(package.${check} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
