#include "common/elementwise/repeats.hpp"

#include <algorithm>

#include "common/elementwise/copy.hpp"
#include "common/failure.hpp"
#include "common/layout/shapes.hpp"

namespace lanesort::detail {
namespace {

// The destination and two patterns of its rank.
using operands = std::array<any_view, 3>;

template <class Change>
operands each(const operands& all, const Change& change) {
  return {change(all[0]), change(all[1]), change(all[2])};
}

// What a pattern holds for this index of the destination.
any_view without_axis(const any_view& view, int axis, i64 index) {
  dims shape;
  dims strides;
  for (int d = 0; d < view.rank(); ++d) {
    if (d == axis) continue;
    shape.push_back(view.shape()[d]);
    strides.push_back(view.strides()[d]);
  }
  return view.as_strided(shape, strides, index % view.shape()[axis] * view.strides()[axis]);
}

// Cuts an axis of the destination's `extent` into periods, and counts them along a new last axis.
any_view split(const any_view& view, int axis, i64 extent, i64 period) {
  dims shape = view.shape();
  dims strides = view.strides();
  const bool repeats = shape[axis] != extent;
  shape.push_back(extent / period);
  strides.push_back(repeats ? 0 : period * strides[axis]);
  if (!repeats) shape[axis] = period;
  return view.as_strided(shape, strides);
}

// On each axis, one pattern's extent must divide the other's.
void plan_nested(plan& out, const map_operation& work, const operands& all, bool unary) {
  const dims& shape = all[0].shape();
  for (int axis = 0; axis < shape.size(); ++axis) {
    const auto period_of = [&](const any_view& view) { return view.shape()[axis] % shape[axis]; };
    const i64 period = std::max(period_of(all[1]), period_of(all[2]));
    if (period == 0) continue;
    if (shape.size() < max_rank) {
      return plan_nested(
          out, work, each(all, [&](const any_view& view) { return split(view, axis, shape[axis], period); }),
          unary);
    }
    // There is no room for another axis, so step through the shortest one.
    const auto shortest = static_cast<int>(std::ranges::min_element(shape) - shape.begin());
    for (i64 index = 0; index < shape[shortest]; ++index) {
      plan_nested(out, work,
                  each(all, [&](const any_view& view) { return without_axis(view, shortest, index); }),
                  unary);
    }
    return;
  }
  plan_map(out, work, {&all[1], unary ? nullptr : &all[2]}, all[0]);
}

}  // namespace

any_view as_pattern(const char* name, const any_view& view, const dims& shape) {
  const int added = shape.size() - view.rank();
  bool fits = added >= 0;
  dims kept = shape;
  for (int axis = added; fits && axis < shape.size(); ++axis) {
    const i64 extent = view.shape()[axis - added];
    fits = extent == shape[axis] || (extent != 0 && shape[axis] % extent == 0);
    if (extent != 1) kept[axis] = extent;
  }
  require(fits, name, " of shape ", view.shape(), " does not tile ", shape);
  return broadcast(name, view, kept);
}

void plan_repeating(plan& out, const map_operation& work, const any_view& a, const any_view& b,
                    const any_view& destination) {
  if (a.shape() == destination.shape() && b.shape() == a.shape())
    return plan_map(out, work, {&a, &b}, destination);
  const auto nested = [](i64 x, i64 y) { return x % y == 0 || y % x == 0; };
  if (std::ranges::equal(a.shape(), b.shape(), nested))
    return plan_nested(out, work, {destination, a, b}, false);

  // Periods such as 4 and 6 have no split in common. Then neither input is the destination, which can hold
  // one.
  plan_nested(out, copying(b.dtype()), {destination, b, b}, true);
  plan_nested(out, work, {destination, a, destination}, false);
}

}  // namespace lanesort::detail
