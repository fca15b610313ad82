#pragma once

// Deals lanes to the threads of kernels/reduce/work_split.cl.

#include "common/runtime/plan.hpp"
#include "kernels/reduce/work_split.h"

namespace lanesort::detail {

// Makes a lane of one of the axes along which no operand from `first_still` on moves: the one that runs along
// memory if it is long, else the longest, else a new one of extent 1. The other axes keep their order.
layout with_best_lane(layout shape, int first_still, i64 element_bytes);

// Whether neighbouring lanes lie closer in operand 0 than a lane's neighbouring elements. That also holds for
// a short lane that repeats one element.
bool runs_across(const layout& shape);

// How many lanes lie side by side in operand 0: those of the axes that are denser than the lane's.
u64 neighbouring_lanes(const layout& shape);

// Whether an operand's strides allow 16-byte accesses.
bool allows_wide(const layout& shape, int operand, i64 element_bytes);

struct split_lanes {
  work_split split;
  grid_shape grid;
  u64 parts;  // of each lane
};

// A thread needs `summary_bytes` of shared memory for each of its lanes, or 0 if threads exchange nothing.
split_lanes split_work(const device_profile& device, const layout& shape, i64 element_bytes, bool wide,
                       u32 summary_bytes);

}  // namespace lanesort::detail
