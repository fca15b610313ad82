#pragma once

#include <lanesort/view.hpp>

#include <type_traits>

// What the typed front ends check while compiling, before they hand over to the run-time typed layer.
namespace lanesort::detail {

template <class T>
const any_view& erased(const view<T>& operand) {
  return operand;
}

template <class T>
const any_view& as_keys(const view<T>& keys) {
  static_assert(is_key(dtype_of<T>),
                "lanesort: a key must be bool, an integer of up to 64 bits, half, bfloat16, float or double");
  return keys;
}

template <class In, class Out>
const any_view& as_output_of(const view<Out>& out) {
  static_assert(!std::is_const_v<Out>, "lanesort: an output cannot be a view of const elements");
  static_assert(dtype_of<In> == dtype_of<Out>, "lanesort: an output must have the element type of its input");
  return out;
}

template <class T>
const any_view& as_indices(const view<T>& indices) {
  static_assert(dtype_of<T> == dtype::int32 || dtype_of<T> == dtype::int64,
                "lanesort: indices must be int32_t or int64_t");
  return as_output_of<T>(indices);
}

}  // namespace lanesort::detail
