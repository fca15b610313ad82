// What the kernels that work on listed tiles share.

#pragma parameters KEY_BYTES

#include "kernels/order/records.cl"
#include "kernels/sort/merge_passes.cl"
#include "kernels/sort/segmented/segments.h"

// All of the inputs (`operand` is KEYS) or of the outputs (KEYS_OUT).
FUNCTION records all_records(const segment_operands* operands, const int operand, __global key_bits* keys,
                             __global u8* values) {
  const records whole = {keys, values, operands->stride[operand], operands->stride[operand + 1],
                         operands->value_bytes};
  return whole;
}

FUNCTION listed_tile read_entry(const segment_tiles_arguments* a, __global const listed_tile* entries,
                                u32 i) {
  return entries[a->list.first + i];
}

FUNCTION u64 keys_before(listed_tile tile, u32 tile_length) { return (u64)tile.index * tile_length; }

FUNCTION u32 keys_in(listed_tile tile, u32 tile_length) {
  return (u32)min(tile.segment_length - keys_before(tile, tile_length), (u64)tile_length);
}

// Each merge pass moves a long segment from one side to the other. One side is the outputs, and the other is
// dense scratch.
typedef struct {
  __global key_bits* keys_out;
  __global u8* values_out;
  __global key_bits* other_keys;
  __global u8* other_values;
} sides;

// Where a segment lies while it has this many passes to go. With none, that is in the outputs.
FUNCTION records side_of(const segment_operands* operands, sides both, u32 passes_left, u64 position) {
  records side = {both.other_keys, both.other_values, 1, 1, operands->value_bytes};
  if (passes_left % 2 == 0) side = all_records(operands, KEYS_OUT, both.keys_out, both.values_out);
  return records_after(side, position);
}
