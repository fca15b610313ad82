#pragma once

// Data and tolerances for tests of float arithmetic.

#include "common/runtime/profile.hpp"
#include "tests/support/data.hpp"

namespace lanesort::test {

std::vector<dtype> computable_floats(const detail::device_profile& profile);

// float64 for float64, else float32.
dtype arithmetic_type(dtype type);

// The distance from 1 to the next number, and the least normal number.
long double epsilon_of(dtype type);
long double least_normal_of(dtype type);

// Nearly normal numbers of deviation 1.
host_array normal_data(dtype type, const dims& shape, double mean, u64 seed);

struct expected {
  long double value = 0;
  long double slack = 0;  // the error allowed before the result is rounded to its type
};

// Reports an element that is too far from its expected value. It may call `wanted` from several threads.
void check_near(const host_array& got, const std::function<expected(i64 index)>& wanted);

}  // namespace lanesort::test
