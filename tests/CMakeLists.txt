find_package(doctest REQUIRED)

file(GLOB test_sources CONFIGURE_DEPENDS *.cpp support/*.cpp)
add_executable(lanesort_tests ${test_sources})
target_link_libraries(lanesort_tests PRIVATE lanesort_objects doctest::doctest)
target_compile_definitions(lanesort_tests PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
# The references are short loops; optimising the tests further costs more build time than it saves.
target_compile_options(lanesort_tests PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O1>)

add_test(NAME suite COMMAND lanesort_tests)
