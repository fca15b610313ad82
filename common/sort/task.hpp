#pragma once

// A sort after its axes are collapsed, and the planners that it can go to.

#include <array>

#include "common/layout.hpp"
#include "common/sort/kernels.hpp"
#include "common/sort/tuning.hpp"

namespace lanesort::detail {

struct sort_task {
  sort_operands operands;
  std::array<region, MAX_OPERANDS> memory;  // by KEYS, VALUES, KEYS_OUT and PAYLOAD_OUT
  u64 length;
  u64 lanes;
  u32 key_bytes;
  u32 first_bit;  // the bits of a word that count
  u32 end_bit;
  bool stable;    // equal words may differ in their keys or payloads
  bool in_place;  // an output may be its input

  int key_parameter() const { return static_cast<int>(key_bytes); }
};

// Each but the bitonic sort needs lanes of one stride.
void plan_network_sort(plan& out, const sort_task& task);
void plan_block_sort(plan& out, const sort_task& task);
void plan_sample_sort(plan& out, const sort_task& task);
void plan_radix_sort(plan& out, const sort_task& task);
void plan_bitonic_sort(plan& out, const sort_task& task);

// Whether an operand holds lane after lane without gaps.
bool is_packed(const layout& shape, int operand);

// The distance for `prefetch_keys_ahead` of kernels/spans.cl.
u32 lookahead_of(const device_profile& device, const sort_task& task, const layout& shape);

// The most keys that one block of at most `thread_limit` threads sorts on the chip.
u32 tile_capacity(const device_profile& device, const sort_task& task, u32 thread_limit);

// The launch of kernels/block_sort.cl for tiles of up to `capacity` keys.
grid_shape block_sort_grid(const sort_task& task, u64 blocks, u32 capacity);

}  // namespace lanesort::detail
