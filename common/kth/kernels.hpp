#pragma once

#include "generated/kth_block_kernel.hpp"
#include "generated/kth_finish_kernel.hpp"
#include "generated/kth_network_kernel.hpp"
#include "generated/kth_pick_kernel.hpp"
#include "generated/kth_round_kernel.hpp"
#include "generated/kth_sample_kernel.hpp"
#include "generated/kth_sieve_kernel.hpp"

namespace lanesort::detail {

// The parameter ITEMS of the kernels that work on tiles: as many words as fill 32 registers.
constexpr int kth_tile_items(int key_bytes) { return key_bytes == 8 ? 16 : 32; }

constexpr occupancy kth_network_occupancy(const parameter_values& values) {
  const int key_bytes = values[0], with_positions = values[1];
  return {256, key_bytes == 8 ? 2 : key_bytes == 4 && with_positions != 0 ? 3 : 5};
}

inline constexpr kernel kth_network_kernel(kth_network_file, kth_network_occupancy);
inline constexpr kernel kth_block_kernel(kth_block_file);
inline constexpr kernel kth_sample_kernel(kth_sample_file);
inline constexpr kernel kth_sieve_kernel(kth_sieve_file);
inline constexpr kernel kth_round_kernel(kth_round_file);
inline constexpr kernel kth_finish_kernel(kth_finish_file);
inline constexpr kernel kth_pick_kernel(kth_pick_file);

}  // namespace lanesort::detail
