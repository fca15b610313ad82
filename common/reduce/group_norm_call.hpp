#pragma once

#include <lanesort/arithmetic.hpp>

#include <bit>
#include <cmath>

#include "kernels/reduce/fold.h"

namespace lanesort::detail {

// The checked operands of a group_norm.
struct group_norm_call {
  const any_view& x;
  const any_view* scale;
  const any_view* bias;  // only with a scale
  const any_view& out;
  const group_norm_options& options;
  int channel_axis;

  i64 samples() const { return x.shape()[0]; }
  i64 channels() const { return x.shape()[channel_axis]; }
  i64 group_channels() const { return channels() / options.groups; }
  i64 scale_stride() const { return scale != nullptr ? scale->strides()[0] : 0; }
  i64 bias_stride() const { return bias != nullptr ? bias->strides()[0] : 0; }

  // Over the shape of x, and 0 on its other axes.
  dims strides(i64 of_sample, i64 of_channel) const {
    dims made;
    for (int axis = 0; axis < x.rank(); ++axis)
      made.push_back(axis == 0 ? of_sample : axis == channel_axis ? of_channel : 0);
    return made;
  }

  // It travels in two parts, since a float may be unable to hold it. That of 0 is below any variance's.
  split_number epsilon() const {
    constexpr int exponent_of_zero = -10000;
    const int exponent = options.epsilon == 0 ? exponent_of_zero : std::ilogb(options.epsilon);
    const double fraction = std::ldexp(options.epsilon, -exponent);
    return {.fraction = x.dtype() == dtype::float64 ? std::bit_cast<u64>(fraction)
                                                    : std::bit_cast<u32>(static_cast<float>(fraction)),
            .exponent = exponent};
  }
};

}  // namespace lanesort::detail
