#pragma once

// From views to the descriptor that kernels take, with as few axes as the strides allow.

#include <lanesort/view.hpp>

#include <array>

#include "common/layout/shapes.hpp"
#include "kernels/base/layout.h"

namespace lanesort::detail {

// The least that a GPU fetches from memory.
inline constexpr u64 sector_bytes = 32;

// The strides of each operand over one shape. A null entry gets strides of 0.
using operand_strides = std::array<const dims*, MAX_OPERANDS>;

// Collapses the axes of a non-empty shape jointly over all operands. The axes of `lane` come first and keep
// their row-major order; they make at least one axis unless the set is empty. The other axes may be visited
// in any order, and are put in that of the first operand's memory.
layout collapse(const dims& shape, const operand_strides& strides, axis_set lane = {});

// Collapses the axes outside the lane again, after their extents or strides have changed.
void simplify(layout& shape);

// Puts the axes outside the lane in the order of one operand's memory. That numbers the lanes anew.
void order_lanes_by(layout& shape, int operand);

// Whether an operand is contiguous along an axis, in vectors of `length` elements that all align as the first
// does.
bool is_whole_vectors(const layout& shape, int operand, u32 axis, u32 length);

// Whether an operand moves along one axis, and by less than along another.
bool is_denser(const layout_axis& axis, const layout_axis& other, int operand);

// For a lane of one axis: whether neighbouring lanes lie closer in memory than a lane's own neighbouring
// elements.
inline bool lanes_are_denser(const layout& shape, int operand) {
  return shape.rank > 1 && is_denser(shape.axis[1], shape.axis[0], operand);
}

u64 lane_length(const layout& shape);
u64 lane_count(const layout& shape);

// The strides of one operand over the axes of a layout.
using stride_column = std::array<i64, MAX_RANK>;

stride_column strides_of(const layout& shape, int operand);
void set_strides(layout& shape, int operand, const stride_column& strides);

// The strides of scratch that holds lane after lane without gaps.
stride_column dense_strides_of(const layout& shape);

}  // namespace lanesort::detail
