// Turns the elements of a segmented reduction into *summaries*, its partial results, and a summary into a
// result. A summary has KEY_BYTES bytes. BYTES is the width of the floats that are added, and 4 if none are.

#pragma parameters COMBINATION KEY_BYTES BYTES

#include "kernels/base/integer_kinds.h"
#include "kernels/base/widths.cl"
#include "kernels/order/key_order.cl"
#include "kernels/segments/columns.cl"
#include "kernels/segments/path.cl"

#pragma instantiate "kernels/base/reals.cl" with BFLOAT = 0

FUNCTION word combined(word a, word b) {
  if (COMBINATION == ADD_FLOATS) return bits_of_real(real_of_bits(a) + real_of_bits(b));
  return COMBINATION == ADD_INTEGERS ? a + b : max(a, b);
}

#pragma instantiate "kernels/block/range_tree.cl" with NODE = word, COMBINE = combined

// Turns a register array of elements into summaries, with one branch for all of it.
FUNCTION void summarize(const segment_reduce_arguments* a, word* values, const int count) {
  const bool may_be_halves = COMBINATION != ADD_INTEGERS && KEY_BYTES == 4;
  if (may_be_halves && a->element_kind == HALF_ELEMENT) {
    UNROLL for (int j = 0; j < count; ++j) values[j] = bits_of_real(from_half((u16)values[j]));
  } else if (may_be_halves && a->element_kind == BFLOAT16_ELEMENT) {
    UNROLL for (int j = 0; j < count; ++j) values[j] = bits_of_real(from_bfloat16((u16)values[j]));
  } else if (COMBINATION != ADD_FLOATS && a->element_bytes < KEY_BYTES) {
    UNROLL for (int j = 0; j < count; ++j) {
      values[j] = (word)widened_integer(values[j], a->element_bytes, a->element_kind);
    }
  }
  if (COMBINATION == GREATEST_WORD) words_of(&a->order, values, values, count);
}

// Writes the result of a segment of `rows` rows, to the element `at` of the output.
FUNCTION void write_total(const segment_reduce_arguments* a, __global void* out, i64 at, word total,
                          u64 rows) {
  if (COMBINATION == ADD_FLOATS && a->is_mean) total = bits_of_real(real_of_bits(total) / (real)rows);
  if (COMBINATION == GREATEST_WORD) total = key_of(&a->order, total);
  if (KEY_BYTES == 8 || a->result_bytes == 4) {
    ((__global word*)out)[at] = total;
  } else if (a->result_bytes == 1) {
    ((__global u8*)out)[at] = (u8)total;
  } else {
    const float value = (float)real_of_bits(total);
    ((__global u16*)out)[at] = a->element_kind == HALF_ELEMENT       ? to_half(value)
                               : a->element_kind == BFLOAT16_ELEMENT ? to_bfloat16(value)
                                                                     : (u16)total;
  }
}

// The scratch of the pieces holds, for each column, the heads of all tiles and then their tails.
FUNCTION u64 place_of_piece(const segment_reduce_arguments* a, u64 column, u32 tile, bool is_tail) {
  return (2 * column + is_tail) * a->path.tiles + tile;
}
