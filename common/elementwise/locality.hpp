#pragma once

// How an elementwise launch should go through inputs that run along other axes than its output.

#include <array>
#include <span>

#include "common/elementwise/tuning.hpp"
#include "kernels/elementwise/map.h"

namespace lanesort::detail {

// Of an element of the output, and then of each input; 0 for an absent input.
using operand_bytes = std::array<i64, MAX_OPERANDS>;

// The input to transpose, or 0. Of those that would be slow to read in the output's order, it is the first
// that would fetch the most.
int turned_input(const map_tuning& tuning, const layout& shape, const operand_bytes& bytes);

// For the axes that count the planes of a tiled launch. If an input moves little across the planes, this puts
// the axes in the order of its memory, and bundles the planes that share its cache lines.
bundling bundle_planes(std::span<layout_axis> across, const operand_bytes& bytes);

}  // namespace lanesort::detail
