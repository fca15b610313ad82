#pragma once

#include <lanesort/detail/operand_types.hpp>
#include <lanesort/queue.hpp>
#include <lanesort/sort.hpp>
#include <lanesort/view.hpp>

#include <optional>

namespace lanesort {

struct top_k_options {
  axes axis = -1;  ///< several make one lane, as in a sort
  bool largest = true;
  bool sorted = true;  ///< if not, the same keys may come in any order
  nan_order nans = nan_order::largest;
  /// How much of each lane counts: `int32_t` or `int64_t`, clamped to `[0, n]`. It broadcasts to the keys'
  /// shape with extent 1 on the lane's axes.
  std::optional<any_view> lengths = {};
  /// Which keys count: a `bool` view that broadcasts to the keys.
  std::optional<any_view> valid = {};
};

// Each call gives the first k of the stable sort, where k is the outputs' extent on the axis. Of several
// axes the lowest has extent k, and the others have extent 1 or are all left out. Slots for which no key is
// left get the key that loses (an infinity, or the type's limit), index -1, and values with all bits set
// (`false` for `bool`).

/// Writes the keys, and where in its lane each came from, as `int32_t` or `int64_t`.
LANESORT_API void top_k(const queue& q, const any_view& keys, const any_view& keys_out,
                        const any_view& indices_out, const top_k_options& options = {});

LANESORT_API void arg_top_k(const queue& q, const any_view& keys, const any_view& indices_out,
                            const top_k_options& options = {});

/// Writes the keys, and the value of each.
LANESORT_API void top_k_by_key(const queue& q, const any_view& keys, const any_view& values,
                               const any_view& keys_out, const any_view& values_out,
                               const top_k_options& options = {});

template <class Key, class KeyOut, class Index>
void top_k(const queue& q, const view<Key>& keys, const view<KeyOut>& keys_out,
           const view<Index>& indices_out, const top_k_options& options = {}) {
  top_k(q, detail::as_keys(keys), detail::as_output_of<Key>(keys_out), detail::as_indices(indices_out),
        options);
}

template <class Key, class Index>
void arg_top_k(const queue& q, const view<Key>& keys, const view<Index>& indices_out,
               const top_k_options& options = {}) {
  arg_top_k(q, detail::as_keys(keys), detail::as_indices(indices_out), options);
}

template <class Key, class Value, class KeyOut, class ValueOut>
void top_k_by_key(const queue& q, const view<Key>& keys, const view<Value>& values,
                  const view<KeyOut>& keys_out, const view<ValueOut>& values_out,
                  const top_k_options& options = {}) {
  top_k_by_key(q, detail::as_keys(keys), detail::erased(values), detail::as_output_of<Key>(keys_out),
               detail::as_output_of<Value>(values_out), options);
}

}  // namespace lanesort
