#pragma once

#include <lanesort/detail/operand_types.hpp>
#include <lanesort/queue.hpp>
#include <lanesort/view.hpp>

#include <optional>

namespace lanesort {

/// The optional outputs of `unique`, each of `int32_t` or `int64_t`.
struct unique_outputs {
  std::optional<any_view> counts_out = {};  ///< of rank 1: how often each distinct key occurs
  std::optional<any_view> first_out = {};   ///< of rank 1: the flat index at which it first occurs
  std::optional<any_view> inverse_out =
      {};  ///< of the keys' shape: where each key is among the distinct ones
};

struct unique_options {
  bool consecutive = false;  ///< one key for each run of equal neighbours, and no sort
  /// How many keys count: one `int32_t` or `int64_t`, clamped to `[0, n]`.
  std::optional<any_view> lengths = {};
};

/// Reads the keys flat, and writes the distinct ones in ascending order. Both zeros are one key, and so are
/// all NaNs; a key has the bits of its first occurrence. `count_out` is one `int32_t` or `int64_t`, and gets
/// the number of distinct keys. Entries that do not fit an output are dropped, and the rest of an output is
/// left as it is. `keys_out` has rank 1, and may be the very same view as `keys`.
LANESORT_API void unique(const queue& q, const any_view& keys, const any_view& keys_out,
                         const any_view& count_out, const unique_outputs& outputs = {},
                         const unique_options& options = {});

template <class Key, class KeyOut, class Count>
void unique(const queue& q, const view<Key>& keys, const view<KeyOut>& keys_out, const view<Count>& count_out,
            const unique_outputs& outputs = {}, const unique_options& options = {}) {
  unique(q, detail::as_keys(keys), detail::as_output_of<Key>(keys_out), detail::as_indices(count_out),
         outputs, options);
}

}  // namespace lanesort
