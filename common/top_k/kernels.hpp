#pragma once

#include "common/instantiate.hpp"
#include "common/kernel.hpp"
#include "kernels/top_k.h"

namespace lanesort::detail {

inline constexpr int few_kept = 8, most_kept = 16;
using kept_counts = value_list<few_kept, most_kept>;

// A thread holds two lists of items and one of keys.
constexpr occupancy network_occupancy(const parameter_values& values) {
  const int key_bytes = values[0], kept = values[1];
  return {256, (key_bytes == 8 ? 2 : 4) * few_kept / kept};
}

inline constexpr kernel<top_k_network_arguments, 5> top_k_network_kernel("top_k_network",
                                                                         {"KEY_BYTES", "KEPT", "AS_DOUBLE"},
                                                                         network_occupancy);

inline constexpr kernel<top_k_filter_arguments, 6> top_k_filter_kernel("top_k_filter", {"KEY_BYTES"});
inline constexpr kernel<top_k_merge_arguments, 5> top_k_merge_kernel("top_k_merge", {"KEY_BYTES"});

inline constexpr kernel<top_k_count_arguments, 4> top_k_count_kernel("top_k_count", {"KEY_BYTES"});
inline constexpr kernel<top_k_choose_arguments, 4> top_k_choose_kernel("top_k_choose", {"KEY_BYTES"});
inline constexpr kernel<top_k_collect_arguments, 6> top_k_collect_kernel("top_k_collect", {"KEY_BYTES"});
inline constexpr kernel<top_k_emit_arguments, 7> top_k_emit_kernel("top_k_emit", {"KEY_BYTES"});

}  // namespace lanesort::detail
