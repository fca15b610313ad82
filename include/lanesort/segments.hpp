#pragma once

#include <lanesort/segmented_sort.hpp>
#include <lanesort/top_k.hpp>

namespace lanesort {

enum class reduce_op { sum, mean, min, max };

struct segmented_reduce_options {
  reduce_op op = reduce_op::sum;
};

// Offsets are those of `segmented_sort`. Segments and masks run along axis 0.

/// Reduces the rows of each segment, column by column. `out` has the shape of `x`, with one entry for each
/// segment on axis 0. Its type is the `sum_type` of `x` for a sum, and otherwise that of `x`. A mean takes
/// floats. An empty segment gives a sum of 0, a mean of NaN, and for `min` and `max` an infinity or the
/// type's limit.
LANESORT_API void segmented_reduce(const queue& q, const any_view& x, const any_view& offsets,
                                   const any_view& out, const segmented_reduce_options& options = {});

/// The first k of each segment's stable sort, padded as `top_k` pads. The keys have rank 1, and the outputs
/// the shape `[segments, k]`. Indices count from the start of `keys`. The options may have `valid`, but no
/// `lengths`.
LANESORT_API void segmented_top_k(const queue& q, const any_view& keys, const any_view& offsets,
                                  const any_view& keys_out, const any_view& indices_out,
                                  const top_k_options& options = {});

/// Writes, in order, the rows of `x` whose entry of the rank-1 `keep` is true, as far as `out` has room, and
/// leaves the rest of `out` as it is. `count_out` is one `int32_t` or `int64_t`, and gets the number of
/// trues.
LANESORT_API void compact(const queue& q, const any_view& x, const any_view& keep, const any_view& out,
                          const any_view& count_out);

template <class T, class Offset, class Out>
void segmented_reduce(const queue& q, const view<T>& x, const view<Offset>& offsets, const view<Out>& out,
                      const segmented_reduce_options& options = {}) {
  static_assert(is_key(dtype_of<T>),
                "lanesort: a reduction takes bool, an integer of up to 64 bits or a float");
  segmented_reduce(q, detail::erased(x), detail::as_offsets(offsets), detail::as_output_of<Out>(out),
                   options);
}

template <class Key, class Offset, class KeyOut, class Index>
void segmented_top_k(const queue& q, const view<Key>& keys, const view<Offset>& offsets,
                     const view<KeyOut>& keys_out, const view<Index>& indices_out,
                     const top_k_options& options = {}) {
  segmented_top_k(q, detail::as_keys(keys), detail::as_offsets(offsets), detail::as_output_of<Key>(keys_out),
                  detail::as_indices(indices_out), options);
}

template <class T, class Keep, class Out, class Count>
void compact(const queue& q, const view<T>& x, const view<Keep>& keep, const view<Out>& out,
             const view<Count>& count_out) {
  static_assert(dtype_of<Keep> == dtype::boolean, "lanesort: a mask must be bool");
  compact(q, detail::erased(x), detail::erased(keep), detail::as_output_of<T>(out),
          detail::as_indices(count_out));
}

}  // namespace lanesort
