#pragma once

#include "common/runtime/instantiate.hpp"
#include "generated/top_k_collect_kernel.hpp"
#include "generated/top_k_count_kernel.hpp"
#include "generated/top_k_emit_kernel.hpp"
#include "generated/top_k_filter_kernel.hpp"
#include "generated/top_k_merge_kernel.hpp"
#include "generated/top_k_network_kernel.hpp"

namespace lanesort::detail {

inline constexpr int least_kept = 2, most_kept = 16;
using kept_counts = value_list<least_kept, 4, 8, most_kept>;

// A thread holds two lists of items and one of keys, and perhaps one of their mask.
constexpr occupancy network_occupancy(const parameter_values& values) {
  const int key_bytes = values[0], kept = values[1];
  const bool masked = values[3] != 0;
  const int blocks = kept >= 8 ? 32 / kept : 5;
  return {masked ? 192 : 256, key_bytes == 8 ? (blocks + 1) / 2 : blocks};
}

inline constexpr kernel top_k_network_kernel(top_k_network_file, network_occupancy);
inline constexpr kernel top_k_filter_kernel(top_k_filter_file);
inline constexpr kernel top_k_merge_kernel(top_k_merge_file);
inline constexpr kernel top_k_count_kernel(top_k_count_file);
inline constexpr kernel top_k_collect_kernel(top_k_collect_file);
inline constexpr kernel top_k_emit_kernel(top_k_emit_file);

}  // namespace lanesort::detail
