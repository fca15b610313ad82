#pragma once

// The host's side of kernels/base/short_layout.h.

#include <algorithm>
#include <span>

#include "kernels/base/short_layout.h"

namespace lanesort::detail {

// For a layout whose indices and offsets are all below 2^30.
inline void shorten_axes(const layout& shape, std::span<short_axis, MAX_RANK> axes) {
  std::ranges::transform(std::span(shape.axis, shape.rank), axes.begin(), [](const layout_axis& axis) {
    short_axis made{.extent = static_cast<u32>(axis.extent), .by_extent = axis.by_extent};
    std::ranges::transform(axis.stride, made.stride, [](i64 stride) { return static_cast<u32>(stride); });
    return made;
  });
}

}  // namespace lanesort::detail
