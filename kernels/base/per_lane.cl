// Reads a per-lane operand. Lanes are numbered as `locate_lane` numbers them.

#include "kernels/base/float_bits.cl"
#include "kernels/base/per_lane.h"

FUNCTION i64 per_lane_integer(per_lane_operand operand, __global const void* entries, u64 lane) {
  if (operand.entry_bytes == 0) return operand.number;
  const i64 at = (i64)lane * operand.lane_stride;
  return operand.entry_bytes == 8 ? ((__global const i64*)entries)[at] : ((__global const i32*)entries)[at];
}

// How much of a lane of `extent` elements counts.
FUNCTION u64 per_lane_length(per_lane_operand operand, __global const void* entries, u64 lane, u64 extent) {
  const i64 length = per_lane_integer(operand, entries, lane);
  return length < 0 ? 0 : min((u64)length, extent);
}

FUNCTION float per_lane_float(per_lane_operand operand, __global const void* entries, u64 lane) {
  u32 bits = (u32)operand.number;
  if (operand.entry_bytes != 0) bits = ((__global const u32*)entries)[(i64)lane * operand.lane_stride];
  return float_with_bits(bits);
}
