#pragma once

#include <lanesort/detail/operand_types.hpp>
#include <lanesort/queue.hpp>

#include <cstdint>

namespace lanesort {

struct gather_options {
  std::int64_t axis = -1;
  /// An index out of range gives zero bits. Otherwise it gives all bits set, which is -1 or a NaN, or
  /// `false`.
  bool fill_zeros = false;
};

/// Takes from each lane of `source` the elements that the same lane of `indices` names. The two have one rank
/// and broadcast on the other axes. Indices are `int32_t` or `int64_t`, and a negative one is out of range.
LANESORT_API void gather(const queue& q, const any_view& source, const any_view& indices, const any_view& out,
                         const gather_options& options = {});

template <class Value, class Index, class Out>
void gather(const queue& q, const view<Value>& source, const view<Index>& indices, const view<Out>& out,
            const gather_options& options = {}) {
  static_assert(dtype_of<Index> == dtype::int32 || dtype_of<Index> == dtype::int64,
                "lanesort: indices must be int32_t or int64_t");
  gather(q, detail::erased(source), detail::erased(indices), detail::as_output_of<Value>(out), options);
}

}  // namespace lanesort
