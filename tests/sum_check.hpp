#pragma once

// Runs a sum of floats and compares it with one on the host, or records its plan.

#include "tests/support/guarded.hpp"
#include "tests/support/recorder.hpp"
#include "tests/support/targets.hpp"

namespace lanesort::test {

dims summed_shape(dims shape, const dims& summed);

// Holds each sum to the documented bound.
void check_totals(const host_array& got, const host_array& data, const dims& summed);

// These return the sums.
host_array check_sum(const target& on, const host_array& data, const dims& summed, const placement& from,
                     const placement& to);
host_array check_dense_sum(const target& on, const host_array& data, const dims& summed, i64 shift = 0);

recording plan_of_sum(const target& on, dtype type, const dims& shape, const dims& strides, int axis);

}  // namespace lanesort::test
