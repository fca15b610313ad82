#pragma once

#include <lanesort/sort.hpp>

namespace lanesort {

// Segment i is the elements [offsets[i], offsets[i + 1]) of rank-1 keys. The n + 1 offsets are `int32_t`,
// `uint32_t` or `int64_t`, on the device, and are never read back. Each segment is sorted by itself, stably;
// output elements outside every segment stay as they are. An output may be the very same view as its input.
//
// An offset outside [0, keys.size()] counts as the nearer end, and one below an earlier offset counts as the
// largest earlier one. So segments never overlap, and no key is lost.

LANESORT_API void segmented_sort(const queue& q, const any_view& keys, const any_view& offsets,
                                 const any_view& keys_out, const sort_options& options = {});

/// Moves each value with its key.
LANESORT_API void segmented_sort_by_key(const queue& q, const any_view& keys, const any_view& values,
                                        const any_view& offsets, const any_view& keys_out,
                                        const any_view& values_out, const sort_options& options = {});

namespace detail {

template <class T>
const any_view& as_offsets(const view<T>& offsets) {
  static_assert(dtype_of<T> == dtype::int32 || dtype_of<T> == dtype::uint32 || dtype_of<T> == dtype::int64,
                "lanesort: offsets must be int32_t, uint32_t or int64_t");
  return offsets;
}

}  // namespace detail

template <class Key, class Offset, class KeyOut>
void segmented_sort(const queue& q, const view<Key>& keys, const view<Offset>& offsets,
                    const view<KeyOut>& keys_out, const sort_options& options = {}) {
  segmented_sort(q, detail::as_keys(keys), detail::as_offsets(offsets), detail::as_output_of<Key>(keys_out),
                 options);
}

template <class Key, class Value, class Offset, class KeyOut, class ValueOut>
void segmented_sort_by_key(const queue& q, const view<Key>& keys, const view<Value>& values,
                           const view<Offset>& offsets, const view<KeyOut>& keys_out,
                           const view<ValueOut>& values_out, const sort_options& options = {}) {
  segmented_sort_by_key(q, detail::as_keys(keys), detail::erased(values), detail::as_offsets(offsets),
                        detail::as_output_of<Key>(keys_out), detail::as_output_of<Value>(values_out),
                        options);
}

}  // namespace lanesort
