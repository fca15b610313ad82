#pragma once

// Deals lanes to the threads of kernels/shares.cl.

#include "common/plan.hpp"
#include "kernels/shares.h"

namespace lanesort::detail {

constexpr occupancy share_occupancy(const parameter_values& /*values*/) { return {1024, 1}; }

// Wider elements fill the memory bus one at a time, and have no wide variants.
constexpr bool has_wide_variant(i64 element_bytes) { return element_bytes <= 4; }

// Makes a lane of one of the axes along which no operand from `first_still` on moves: the one that runs along
// memory if it is long, else the longest, else a new one of extent 1. The other axes keep their order.
layout with_best_lane(layout shape, int first_still, i64 element_bytes);

// Whether neighbouring lanes lie closer in operand 0 than a lane's neighbouring elements.
bool runs_across(const layout& shape);

// Whether an operand's strides allow 16-byte accesses.
bool allows_wide(const layout& shape, int operand, i64 element_bytes);

struct shared_lanes {
  sharing shares;
  grid_shape grid;
  u64 parts;  // of each lane
};

// A thread needs `summary_bytes` of shared memory for each of its lanes, or 0 if threads exchange nothing.
shared_lanes share_lanes(const device_profile& device, const layout& shape, i64 element_bytes, bool wide,
                         u32 summary_bytes);

}  // namespace lanesort::detail
