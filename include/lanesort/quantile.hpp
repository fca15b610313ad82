#pragma once

#include <lanesort/detail/operand_types.hpp>
#include <lanesort/per_lane.hpp>
#include <lanesort/queue.hpp>
#include <lanesort/sort.hpp>
#include <lanesort/view.hpp>

#include <cstdint>
#include <vector>

namespace lanesort {

struct kth_value_options {
  axes axis = -1;
  bool descending = false;
  nan_order nans = nan_order::largest;
};

/// What a quantile is where its rank falls between two keys, as in NumPy.
enum class quantile_method {
  linear,
  lower,
  higher,
  nearest,  ///< a half goes to the even rank
  midpoint
};

struct quantile_options {
  axes axis = -1;
  quantile_method method = quantile_method::linear;
  bool skip_nans = false;  ///< if not, a lane with a NaN gives NaN
};

// An output has the keys' shape, but for extent 1 on the axes of a lane. A lane has at most 4 * 10^9 keys.

/// Writes entry `k` of each lane's stable sort, counted from 1, and where in its lane it came from, as
/// `int32_t` or `int64_t`. A `k` on the device is clamped to `[1, n]`.
LANESORT_API void kth_value(const queue& q, const any_view& keys, const per_lane<std::int64_t>& k,
                            const any_view& keys_out, const any_view& indices_out,
                            const kth_value_options& options = {});

/// Writes each of these quantiles, from 0 to 1, of each lane. They lie along the lowest of the lane's axes,
/// and have the type that `quantile_type` gives.
LANESORT_API void quantile(const queue& q, const any_view& keys, const std::vector<double>& quantiles,
                           const any_view& out, const quantile_options& options = {});

/// The quantile 0.5.
LANESORT_API void median(const queue& q, const any_view& keys, const any_view& out,
                         const quantile_options& options = {});

/// The keys' own type, or `double` where the method interpolates between integers.
constexpr dtype quantile_type(dtype keys, quantile_method method = quantile_method::linear) noexcept {
  const bool interpolates = method == quantile_method::linear || method == quantile_method::midpoint;
  return interpolates && !is_float(keys) ? dtype::float64 : keys;
}

template <class Key, class KeyOut, class Index>
void kth_value(const queue& q, const view<Key>& keys, const per_lane<std::int64_t>& k,
               const view<KeyOut>& keys_out, const view<Index>& indices_out,
               const kth_value_options& options = {}) {
  kth_value(q, detail::as_keys(keys), k, detail::as_output_of<Key>(keys_out), detail::as_indices(indices_out),
            options);
}

template <class Key, class Out>
void quantile(const queue& q, const view<Key>& keys, const std::vector<double>& quantiles,
              const view<Out>& out, const quantile_options& options = {}) {
  quantile(q, detail::as_keys(keys), quantiles, detail::as_output_of<Out>(out), options);
}

template <class Key, class Out>
void median(const queue& q, const view<Key>& keys, const view<Out>& out,
            const quantile_options& options = {}) {
  median(q, detail::as_keys(keys), detail::as_output_of<Out>(out), options);
}

namespace detail {
// The shape of an output with this many entries for each lane.
LANESORT_API dims entries_shape(const dims& keys, const axes& lane, std::int64_t entries);
}  // namespace detail

}  // namespace lanesort
