// The indices and the comparison that the two bitonic kernels share.

#pragma parameters KEY_BYTES

#include "kernels/base/layout.cl"
#include "kernels/order/key_order.cl"
#include "kernels/sort/bitonic/bitonic.h"

FUNCTION u64 position_in_lane(const bitonic_arguments* a, u64 index) {
  return index & (((u64)1 << a->lane_bits) - 1);
}

// `lane_ends` is null unless lanes have lengths.
FUNCTION bool is_element(const bitonic_arguments* a, __global const u64* lane_ends, u64 index) {
  const u64 lane = index >> a->lane_bits;
  return lane < a->lanes && position_in_lane(a, index) < (lane_ends ? lane_ends[lane] : a->length);
}

// The index among the elements that exist.
FUNCTION u64 dense_index(const bitonic_arguments* a, u64 index) {
  return (index >> a->lane_bits) * a->length + position_in_lane(a, index);
}

FUNCTION offsets locate_element(const bitonic_arguments* a, u64 index) {
  return locate(&a->operands.shape, 0, a->operands.shape.rank, dense_index(a, index));
}

// The two ends of a step's comparator. The first step of a stage compares two runs from opposite ends.
FUNCTION u64 lower_end(u64 comparator, u32 distance) {
  return comparator + (comparator >> distance << distance);
}
FUNCTION u64 upper_end(u64 lower, u32 stage, u32 distance) {
  return lower ^ (distance + 1 == stage ? ((u64)1 << stage) - 1 : (u64)1 << distance);
}

FUNCTION bool out_of_order(const bitonic_arguments* a, word lower, u64 lower_position, word upper,
                           u64 upper_position) {
  lower = word_of(&a->operands.order, lower);
  upper = word_of(&a->operands.order, upper);
  return upper < lower || (upper == lower && upper_position < lower_position);
}
