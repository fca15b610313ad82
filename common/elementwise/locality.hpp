#pragma once

// How an elementwise launch should go through inputs that run along other axes than its output.

#include <array>
#include <span>

#include "common/elementwise/narrow_tiles.hpp"
#include "common/elementwise/tuning.hpp"
#include "kernels/elementwise/map.h"

namespace lanesort::detail {

// Of an element of the output, and then of each input; 0 for an absent input.
using operand_bytes = std::array<i64, MAX_OPERANDS>;

// Whether an input runs along another axis than the output, and is large enough for that to matter.
bool may_turn(const map_tuning& tuning, const layout& shape, const operand_bytes& bytes, int input);

// Estimates of the time for each element, in the unit of `map_costs`. A flat launch follows the output, in
// vectors of this length, and a thread of a tiled one makes this many accesses.
float flat_cost(const layout& shape, const operand_bytes& bytes, u32 vector_length);
float tiled_cost(const narrow_tiles& cut, const operand_bytes& bytes, u32 accesses);

// For the axes that count the planes of a tiled launch. If an input moves little across the planes, this puts
// the axes in the order of its memory, and bundles the planes that share its cache lines.
bundling bundle_planes(std::span<layout_axis> across, const operand_bytes& bytes);

}  // namespace lanesort::detail
