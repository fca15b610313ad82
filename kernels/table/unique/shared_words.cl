// Keys with different bits can have one word: the two zeros, the NaNs, or true bytes. These functions find
// which of them came first; see unique.h.

#pragma parameters KEY_BYTES

#include "kernels/order/key_order.cl"
#include "kernels/table/unique/unique.h"

// Which shared word this is (0 for zero or true, 1 for NaN), or SHARED_WORDS if none. The keys are floats or
// bools.
FUNCTION u32 shared_word_number(const key_order* order, word sorted) {
  if (KEY_BYTES == 1) return sorted == 1 ? 0 : SHARED_WORDS;
  return sorted == KEY_SIGN ? 0 : sorted == (word)order->nan_word ? 1 : SHARED_WORDS;
}

// The first of the caller's keys that ties with this one.
FUNCTION word first_tie_of(const unique_operands* a, __global const key_bits* keys,
                           __global const u32* first_ties, word key) {
  const word sorted = word_of(&a->order, key);
  const u32 number = shared_word_number(&a->order, sorted);
  if (number == SHARED_WORDS) return key;
  i64 at = (i64)((u64)~first_ties[number] << first_tie_shift(a->rows.extent)) * a->key_stride;
  while (word_of(&a->order, keys[at]) != sorted) at += a->key_stride;
  return keys[at];
}
