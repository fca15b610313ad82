#pragma once

// The host's side of kernels/base/reals.cl.

#include "common/failure.hpp"
#include "common/runtime/operands.hpp"
#include "common/runtime/plan.hpp"

namespace lanesort::detail {

// What arithmetic on a float type is done in.
constexpr dtype real_type_of(dtype type) { return type == dtype::float64 ? type : dtype::float32; }

inline void check_is_float(const input& operand) {
  require(is_float(operand.view->dtype()), operand.name, " has type ", operand.view->dtype(),
          ", but must be float16, bfloat16, float32 or float64");
}

inline void check_can_compute(const device_profile& device, dtype type) {
  if (type == dtype::float64 && !device.has_double)
    fail(errc::unsupported, "the device has no float64 arithmetic");
}

}  // namespace lanesort::detail
