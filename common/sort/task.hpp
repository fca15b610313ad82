#pragma once

// A sort after its axes are collapsed, and the planners that it can go to.

#include <array>

#include "common/layout/layout.hpp"
#include "common/runtime/plan.hpp"
#include "common/sort/kernels.hpp"
#include "common/sort/tuning.hpp"

namespace lanesort::detail {

struct sort_task {
  sort_operands operands;
  std::array<region, MAX_OPERANDS> memory;  // by KEYS, VALUES, KEYS_OUT and PAYLOAD_OUT
  region lane_ends;                         // a u64 for each lane, if the call has lengths
  u64 length;
  u64 lanes;
  u32 key_bytes;
  u32 first_bit;  // the bits of a word that count
  u32 end_bit;
  bool stable;    // equal words may differ in their keys or payloads, so their order must be kept
  bool in_place;  // an output may be its input

  int key_parameter() const { return static_cast<int>(key_bytes); }
};

// Each but the bitonic sort needs lanes of one stride.
void plan_rank_sort(plan& out, const sort_task& task);
void plan_network_sort(plan& out, const sort_task& task);
void plan_block_sort(plan& out, const sort_task& task);
void plan_sort_in_two_parts(plan& out, const sort_task& task);  // for lanes without lengths
void plan_sample_sort(plan& out, const sort_task& task);
void plan_radix_sort(plan& out, const sort_task& task);
void plan_listed_radix_sort(plan& out, const sort_task& task);  // for keys of 4 or 8 bytes, without lengths
void plan_bitonic_sort(plan& out, const sort_task& task);

bool suits_rank_sort(const device_profile& device, const sort_task& task);

inline u32 most_threads(const kernel_source& kernel, const sort_task& task, u32 limit) {
  return std::min(limit, static_cast<u32>(kernel.occupancy_of({task.key_parameter()}).threads));
}

// Whether each operand holds whole lane after whole lane without gaps.
bool is_packed(const sort_task& task);

// The values for the parameters KEY_BYTES, WITH_POSITIONS, ITEMS and AS_DOUBLE.
parameter_values on_chip_parameters(const device_profile& device, const sort_task& task, u32 items);

// The most keys that one block of at most `thread_limit` threads sorts on the chip.
u32 tile_capacity(const device_profile& device, const sort_task& task, u32 thread_limit,
                  u32 items = tile_items);

// The tile for this many keys, which are within the capacity. Threads take fewer items where that wastes less
// of a warp, or where so few blocks run that the time is that of one.
tile_shape shape_tile(const device_profile& device, const sort_task& task, u32 keys, u64 blocks);

// For blocks that each sort a tile of up to this many keys.
grid_shape block_sort_grid(const sort_task& task, u64 blocks, u32 keys, u32 items = tile_items);

}  // namespace lanesort::detail
