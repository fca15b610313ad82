#pragma once

// Shapes the tiles in which kernels/elementwise/map.cl transposes single elements.

#include "kernels/elementwise/map.h"

namespace lanesort::detail {

// The axis along which an operand moves least, or 0 if it does not move along that one.
u32 densest_axis(const layout& shape, int operand);

struct narrow_tiles {
  layout shape;  // with the axes of side 0 first, and then those of side 1
  tiling tiled;  // all but `transposed_at`
  u32 threads;
  u32 shared_elements;  // of each transposed input
};

// `turned` is an input whose densest axis is not axis 0. Each thread makes `accesses` accesses.
narrow_tiles cut_narrow_tiles(const layout& shape, int turned, u32 most_threads, u32 accesses,
                              u32 element_bytes);

}  // namespace lanesort::detail
