#pragma once

// Plans an elementwise operation on the engine of kernels/elementwise/map.cl.

#include <array>

#include "common/runtime/plan.hpp"
#include "generated/map_buffers.hpp"
#include "kernels/elementwise/map.h"

namespace lanesort::detail {

// Its first two parameters are WIDE and TILED.
using map_kernel = kernel<map_arguments, map_buffers>;

constexpr occupancy map_occupancy(const parameter_values& /*values*/) { return {256, 4}; }

// For an operation that needs few registers, whose third parameter is the size of an element. A block holds
// few bytes if its tiles are narrow or an input is broadcast, so more blocks should be in flight.
constexpr occupancy lean_map_occupancy(const parameter_values& values) {
  const bool wide = values[0] != 0, tiled = values[1] != 0;
  return {256, wide && !tiled && values[2] >= 2 ? 8 : !wide && tiled ? 5 : 4};
}

struct map_operation {
  kernel_variant variant;  // the planner fills in WIDE and TILED
  u32 operation = 0;
};

// Absent inputs are null, and come last.
using map_inputs = std::array<const any_view*, MAP_INPUTS>;

// For non-empty views of one shape.
void plan_map(plan& out, const map_operation& work, const map_inputs& inputs, const any_view& destination);

}  // namespace lanesort::detail
