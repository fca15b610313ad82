#pragma once

// The host's side of kernels/base/integer_kinds.h.

#include <lanesort/arithmetic.hpp>

#include "common/failure.hpp"
#include "common/runtime/operands.hpp"
#include "kernels/base/integer_kinds.h"

namespace lanesort::detail {

constexpr int integer_kind_of(dtype type) {
  return type == dtype::boolean ? BOOL_INTEGER : is_signed_integer(type) ? SIGNED_INTEGER : UNSIGNED_INTEGER;
}

// Throws unless `x` holds numbers or bools, and `out` has the type of their sum.
inline void check_sum_types(const input& x, const input& out) {
  const dtype type = x.view->dtype();
  require(is_key(type), x.name, " has type ", type, ", but must be bool, an integer or a float");
  require(out.view->dtype() == sum_type(type), out.name, " has type ", out.view->dtype(), ", but a sum of ",
          x.name, ", of type ", type, ", has ", sum_type(type));
}

}  // namespace lanesort::detail
