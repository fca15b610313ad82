#pragma once

#include <lanesort/detail/operand_types.hpp>
#include <lanesort/queue.hpp>

#include <cstdint>

namespace lanesort {

struct cumsum_options {
  std::int64_t axis = -1;
  bool exclusive = false;  ///< each sum leaves its own element out, so a lane starts with 0
};

/// Writes the running sums of each lane. `out` has the type of `x` or, for integers and `bool`, `int32_t` or
/// `int64_t`. Integers wrap. `out` may be the very same view as `x`.
LANESORT_API void cumsum(const queue& q, const any_view& x, const any_view& out,
                         const cumsum_options& options = {});

template <class In, class Out>
void cumsum(const queue& q, const view<In>& x, const view<Out>& out, const cumsum_options& options = {}) {
  static_assert(dtype_of<Out> == dtype_of<In> || (!is_float(dtype_of<In>) && (dtype_of<Out> == dtype::int32 ||
                                                                              dtype_of<Out> == dtype::int64)),
                "lanesort: running sums have the type of their input or, for integers, int32_t or int64_t");
  cumsum(q, detail::as_keys(x), detail::as_output_of<Out>(out), options);
}

}  // namespace lanesort
