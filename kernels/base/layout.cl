// From an index to the element offsets of every operand.

#include "kernels/base/layout.h"

typedef struct {
  i64 of[MAX_OPERANDS];
} offsets;

// For a dividend below 2^31.
FUNCTION u32 quotient(u32 dividend, divisor by) {
  return (mul_hi(dividend, by.multiplier) + dividend) >> by.shift;
}

// The offsets of the index-th element of the axes [first, end).
FUNCTION offsets locate(const layout* shape, u32 first, u32 end, u64 index) {
  offsets found = {{0, 0, 0, 0}};
  ROLLED for (u32 d = first; d < end; ++d) {
    u64 rest = 0;
    if (d + 1 < end) {
      const u64 extent = shape->axis[d].extent;
      rest = (index | extent) >> 31 ? index / extent : quotient((u32)index, shape->axis[d].by_extent);
      index -= rest * extent;
    }
    UNROLL for (int k = 0; k < MAX_OPERANDS; ++k) found.of[k] += (i64)index * shape->axis[d].stride[k];
    index = rest;
  }
  return found;
}

// The offsets of a lane's first element.
FUNCTION offsets locate_lane(const layout* shape, u64 lane) {
  return locate(shape, shape->lane_rank, shape->rank, lane);
}

// The offset of an element of an operand that has no place in the layout.
FUNCTION i64 locate_extra(extra_operand operand, u64 lane, u64 position) {
  return (i64)lane * operand.lane_stride + (i64)position * operand.stride;
}
