#pragma once

#include <lanesort/sort.hpp>

#include <optional>

namespace lanesort {

struct searchsorted_options {
  bool right = false;       ///< a query goes after the keys that equal it, and not before them
  bool descending = false;  ///< this and `nans` are those that the keys were sorted with
  nan_order nans = nan_order::largest;
  /// How much of each lane of `sorted` counts: `int32_t` or `int64_t`, clamped to `[0, n]`. It broadcasts to
  /// the shape of `sorted` with extent 1 on the last axis.
  std::optional<any_view> lengths = {};
};

/// Writes for each query how many keys of its lane of `sorted` come before it, as `int32_t` or `int64_t`.
/// Lanes lie along the last axis, and the other axes broadcast. A `sorted` of rank 1 serves queries of any
/// shape.
LANESORT_API void searchsorted(const queue& q, const any_view& sorted, const any_view& queries,
                               const any_view& indices_out, const searchsorted_options& options = {});

template <class Key, class Query, class Index>
void searchsorted(const queue& q, const view<Key>& sorted, const view<Query>& queries,
                  const view<Index>& indices_out, const searchsorted_options& options = {}) {
  static_assert(dtype_of<Key> == dtype_of<Query>, "lanesort: queries must have the type of the sorted keys");
  searchsorted(q, detail::as_keys(sorted), detail::erased(queries), detail::as_indices(indices_out), options);
}

}  // namespace lanesort
