#pragma once

#include <lanesort/dtype.hpp>

#include <type_traits>

namespace lanesort {

/// A number on the host that stands for an operand. It takes the element type of the call's other operands:
/// it is rounded to the nearest float, and refused if an integer type cannot hold it exactly.
class scalar {
 public:
  template <class Number, std::enable_if_t<std::is_arithmetic_v<Number>, int> = 0>
  scalar(Number number) : value_(static_cast<long double>(number)) {}
  scalar(half number) : scalar(static_cast<float>(number)) {}
  scalar(bfloat16 number) : scalar(static_cast<float>(number)) {}

  long double value() const noexcept { return value_; }

 private:
  long double value_;  // holds every key of every type exactly
};

}  // namespace lanesort
