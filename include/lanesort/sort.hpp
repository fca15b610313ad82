#pragma once

#include <lanesort/detail/operand_types.hpp>
#include <lanesort/queue.hpp>
#include <lanesort/view.hpp>

#include <optional>

namespace lanesort {

enum class nan_order {
  largest,  ///< every NaN is larger than +inf, as in PyTorch on the CPU
  last,     ///< NaNs come last in both directions, as in NumPy
  total     ///< IEEE totalOrder: -NaN < -inf, -0 < +0, +inf < +NaN
};

enum class sort_algorithm { automatic, bitonic, radix };

/// The bits `[begin, end)` of an unsigned key; the whole key by default.
class bit_range {
 public:
  constexpr bit_range() = default;
  constexpr bit_range(int begin, int end) : begin_(begin), end_(end), whole_(false) {}

  constexpr bool whole() const noexcept { return whole_; }
  constexpr int begin() const noexcept { return begin_; }
  constexpr int end() const noexcept { return end_; }

 private:
  int begin_ = 0;
  int end_ = 0;
  bool whole_ = true;
};

struct sort_options {
  axes axis = -1;
  bool descending = false;
  nan_order nans = nan_order::largest;
  bit_range bits = {};
  sort_algorithm algorithm = sort_algorithm::automatic;
  /// How much of each lane to sort: `int32_t` or `int64_t`, clamped to `[0, n]`. It broadcasts to the keys'
  /// shape with extent 1 on the axis. The rest of a lane is neither read nor written.
  std::optional<any_view> lengths = {};
};

// Every sort is stable. An output may be the very same view as its input.

LANESORT_API void sort(const queue& q, const any_view& keys, const any_view& keys_out,
                       const sort_options& options = {});

/// Writes where in its lane each sorted key came from, as `int32_t` or `int64_t`.
LANESORT_API void argsort(const queue& q, const any_view& keys, const any_view& indices_out,
                          const sort_options& options = {});

LANESORT_API void sort_with_indices(const queue& q, const any_view& keys, const any_view& keys_out,
                                    const any_view& indices_out, const sort_options& options = {});

/// Moves each value with its key.
LANESORT_API void sort_by_key(const queue& q, const any_view& keys, const any_view& values,
                              const any_view& keys_out, const any_view& values_out,
                              const sort_options& options = {});

template <class Key, class KeyOut>
void sort(const queue& q, const view<Key>& keys, const view<KeyOut>& keys_out,
          const sort_options& options = {}) {
  sort(q, detail::as_keys(keys), detail::as_output_of<Key>(keys_out), options);
}

template <class Key, class Index>
void argsort(const queue& q, const view<Key>& keys, const view<Index>& indices_out,
             const sort_options& options = {}) {
  argsort(q, detail::as_keys(keys), detail::as_indices(indices_out), options);
}

template <class Key, class KeyOut, class Index>
void sort_with_indices(const queue& q, const view<Key>& keys, const view<KeyOut>& keys_out,
                       const view<Index>& indices_out, const sort_options& options = {}) {
  sort_with_indices(q, detail::as_keys(keys), detail::as_output_of<Key>(keys_out),
                    detail::as_indices(indices_out), options);
}

template <class Key, class Value, class KeyOut, class ValueOut>
void sort_by_key(const queue& q, const view<Key>& keys, const view<Value>& values,
                 const view<KeyOut>& keys_out, const view<ValueOut>& values_out,
                 const sort_options& options = {}) {
  sort_by_key(q, detail::as_keys(keys), detail::erased(values), detail::as_output_of<Key>(keys_out),
              detail::as_output_of<Value>(values_out), options);
}

}  // namespace lanesort
