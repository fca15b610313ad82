#pragma once

// Facts about shapes, strides and axes.

#include <lanesort/view.hpp>

#include <bit>
#include <bitset>
#include <optional>
#include <ostream>

#include "kernels/base/integers.h"

namespace lanesort::detail {

using axis_set = std::bitset<max_rank>;

// The axis counted from the front. Throws if there is none such.
int checked_axis(i64 axis, int rank);

// The same for a call that takes exactly one.
int checked_single_axis(const axes& chosen, int rank);

// Throws on an empty set or a repeat.
axis_set checked_axes(const axes& chosen, int rank);

// Of a set that is not empty.
inline int lowest_axis(axis_set chosen) { return std::countr_zero(chosen.to_ulong()); }

// Reads "axis 1" or "axes [1, 2]" in a message.
struct named_axes {
  axis_set chosen;
};
std::ostream& operator<<(std::ostream& out, named_axes named);

// Throws on a negative extent, or on a count that no memory could hold.
i64 element_count(const dims& shape);

// The elements in a lane along these axes of a view's shape.
i64 lane_length(const dims& shape, axis_set lane);

// The offsets of a non-empty view's lowest and highest elements, from its first.
struct reach {
  i64 lowest = 0;
  i64 highest = 0;
};
reach reach_of(const any_view& view);

// Row-major without gaps.
bool is_dense(const any_view& view);

// The strides that give a view's elements, in row-major order, another shape of the same count.
std::optional<dims> strides_as(const any_view& view, const dims& shape);

// As `any_view::broadcast_to`, for a view that the message calls `name`.
any_view broadcast(const char* name, const any_view& view, const dims& shape);

}  // namespace lanesort::detail
