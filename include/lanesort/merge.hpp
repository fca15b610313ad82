#pragma once

#include <lanesort/sort.hpp>

#include <cstdint>

namespace lanesort {

struct merge_options {
  std::int64_t axis = -1;
  bool descending = false;  ///< this and `nans` are those that the inputs were sorted with
  nan_order nans = nan_order::largest;
};

// Each lane of `out` is the stable sort of a sorted lane of `a` followed by one of `b`, so the ties of `a`
// come first. The three have the same extents on the other axes, and no output may overlap an input.

LANESORT_API void merge(const queue& q, const any_view& a, const any_view& b, const any_view& out,
                        const merge_options& options = {});

/// Moves each value with its key.
LANESORT_API void merge_by_key(const queue& q, const any_view& a, const any_view& a_values, const any_view& b,
                               const any_view& b_values, const any_view& out, const any_view& values_out,
                               const merge_options& options = {});

template <class A, class B, class Out>
void merge(const queue& q, const view<A>& a, const view<B>& b, const view<Out>& out,
           const merge_options& options = {}) {
  static_assert(dtype_of<A> == dtype_of<B>, "lanesort: merged keys must have one type");
  merge(q, detail::as_keys(a), detail::erased(b), detail::as_output_of<A>(out), options);
}

template <class A, class AValue, class B, class BValue, class Out, class ValueOut>
void merge_by_key(const queue& q, const view<A>& a, const view<AValue>& a_values, const view<B>& b,
                  const view<BValue>& b_values, const view<Out>& out, const view<ValueOut>& values_out,
                  const merge_options& options = {}) {
  static_assert(dtype_of<A> == dtype_of<B>, "lanesort: merged keys must have one type");
  static_assert(dtype_of<AValue> == dtype_of<BValue>, "lanesort: merged values must have one type");
  merge_by_key(q, detail::as_keys(a), detail::erased(a_values), detail::erased(b), detail::erased(b_values),
               detail::as_output_of<A>(out), detail::as_output_of<AValue>(values_out), options);
}

}  // namespace lanesort
