#pragma once

// A number from the host as an operand on the device. It travels in a launch's arguments, so nothing waits
// and a graph can capture it.

#include <lanesort/scalar.hpp>

#include "common/runtime/plan.hpp"

namespace lanesort::detail {

struct constant {
  dtype type;
  u64 bits;
};

// Throws if the type is no key type, or is an integer type that cannot hold the number.
constant checked_constant(const char* name, const scalar& number, dtype type);

// Writes it to scratch, and returns a view of this shape that repeats it.
any_view plan_constant(plan& out, const constant& number, const dims& shape);

}  // namespace lanesort::detail
