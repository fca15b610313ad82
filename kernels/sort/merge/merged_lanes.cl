// Presents the two lanes that `merge` joins as one pair of runs: indices below `a_length` are in the first
// lane, and the others in the second.

#pragma parameters KEY_BYTES

#include "kernels/base/layout.cl"
#include "kernels/order/records.cl"
#include "kernels/sort/merge/merge.h"

typedef struct {
  __global key_bits* out;
  __global u8* values_out;
  __global key_bits* a;
  __global key_bits* b;
  __global u8* a_values;
  __global u8* b_values;
  __global u64* paths;  // for each tile of each lane but its first, how many keys `a` gives before it
} merge_buffers;

typedef struct {
  const key_order* order;
  records a;
  records b;
  records out;
  u64 a_length;
  u64 length;  // of both
} merged_lanes;

FUNCTION records merged_records(const merge_arguments* a, __global key_bits* keys, i64 key_stride,
                                __global u8* values, i64 value_offset, i64 value_stride) {
  const records found = {keys, values + value_offset * a->value_bytes, key_stride, value_stride,
                         a->value_bytes};
  return found;
}

FUNCTION merged_lanes find_merged_lanes(const merge_arguments* a, merge_buffers buffers, u64 lane) {
  const offsets at = locate_lane(&a->shape, lane);
  const i64* strides = a->shape.axis[0].stride;
  merged_lanes found;
  found.order = &a->order;
  found.a = merged_records(a, buffers.a + at.of[MERGE_A], strides[MERGE_A], buffers.a_values,
                           locate_extra(a->a_values, lane, 0), a->a_values.stride);
  found.b = merged_records(a, buffers.b + at.of[MERGE_B], strides[MERGE_B], buffers.b_values,
                           locate_extra(a->b_values, lane, 0), a->b_values.stride);
  found.out = merged_records(a, buffers.out + at.of[MERGE_OUT], strides[MERGE_OUT], buffers.values_out,
                             at.of[MERGE_VALUES_OUT], strides[MERGE_VALUES_OUT]);
  found.a_length = a->a_length;
  found.length = a->shape.axis[0].extent;
  return found;
}

// The index `length` gives the last key.
FUNCTION word word_in_lanes(merged_lanes lanes, u64 index) {
  index = min(index, lanes.length - 1);
  return word_of(lanes.order, *(index < lanes.a_length
                                    ? lanes.a.keys + (i64)index * lanes.a.key_stride
                                    : lanes.b.keys + (i64)(index - lanes.a_length) * lanes.b.key_stride));
}

#pragma instantiate "kernels/thread/merge.cl" as lanes with INDEX = u64, ELEMENT = word,               \
                                                            RUNS = merged_lanes, READ = word_in_lanes, \
                                                            LESS = word_less, CHOOSE = choose_word
