#pragma once

// Launches of jobs from a list on the device, and the radix sort that is made of them; see
// kernels/sort/oversize/oversize.h.

#include "common/sort/partition.hpp"

namespace lanesort::detail {

inline u64 resident_blocks(const device_profile& device, u32 threads) {
  return u64{device.compute_units} * std::max(1024 / threads, 1U);
}

// Calls `launch(levels, blocks)` once where blocks may wait, and else for each level.
template <class Launch>
void add_levels(const device_profile& device, u32 levels, u64 parts, u64 resident, const Launch& launch) {
  const u32 step = device.has_forward_progress ? levels : 1;
  const u64 blocks = device.fragile_barriers ? parts * step : std::min(parts, resident);
  for (u32 first = 0; first < levels; first += step) launch(level_range{first, first + step}, blocks);
}

// Sets the limits of the stretches, and returns the threads of a block.
u32 size_stretches(const device_profile& device, const sort_task& task, oversize_limits& limits);

struct listed_stretches {
  region lists;
  oversize_limits limits;
  u64 room;  // the most that any keys list
  u32 threads;
};

struct listed_buckets {
  lane_storage home;
  lane_storage other;   // It is free, and has the same strides.
  bool home_is_output;  // Only one of the two may be the outputs' memory, and this says which.
  bool holds_words = false;
  bool just_listed = false;  // by the previous launch
};

// `task` has the payload's width between passes as that of its values.
void add_oversize_radix_sort(plan& out, const sort_task& task, const listed_stretches& stretches,
                             const listed_buckets& buckets);

}  // namespace lanesort::detail
