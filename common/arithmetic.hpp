#pragma once

// Integer helpers of the planners.

#include <bit>

#include "kernels/base/layout.h"

namespace lanesort::detail {

template <class T>
constexpr T divide_up(T value, std::type_identity_t<T> step) {
  return (value + step - 1) / step;
}

template <class T>
constexpr T round_up(T value, std::type_identity_t<T> step) {
  return divide_up(value, step) * step;
}

// The least e with 2^e >= value, for a value of at least 1.
constexpr u32 log2_up(u64 value) { return static_cast<u32>(std::bit_width(value - 1)); }

// The greatest e with 2^e <= value, likewise.
constexpr u32 log2_down(u64 value) { return static_cast<u32>(std::bit_width(value)) - 1; }

// For `quotient` in kernels/base/layout.cl. A value of 2^31 or more gets no usable divisor.
constexpr divisor divisor_of(u64 value) {
  if (value == 0 || value >> 31 != 0) return {};
  const u32 shift = log2_up(value);
  return {static_cast<u32>((((u64{1} << shift) - value) << 32) / value + 1), shift};
}

}  // namespace lanesort::detail
