// Spreads a range of words (see order/key_order.cl) evenly, and in order, over a number of bins.

#pragma parameters KEY_BYTES

#include "kernels/order/key_order.cl"

typedef struct {
  word base;  // the lowest word, shifted
  u32 shift;  // brings the range's highest bit to the top of a word
  u32 multiplier;
} linear_map;

FUNCTION u32 top_32_bits(word value) { return (u32)(value >> (8 * sizeof(word) - 32)); }

// Needs `high` to differ from `low`, and fewer than 2^16 bins. Only their difference counts, so `high` may
// have wrapped round to 0.
FUNCTION linear_map make_linear_map(word low, word high, u32 bins) {
  linear_map map;
  map.shift = (u32)clz(high - low);
  map.base = low << map.shift;
  map.multiplier = (bins << 16) / ((top_32_bits((high - low) << map.shift) >> 16) + 1);
  return map;
}

// Stretches the range over all of a word's bits, which keeps the order and loses nothing.
FUNCTION word stretched(linear_map map, word key) { return (key << map.shift) - map.base; }

FUNCTION u32 bin_of(linear_map map, word stretched_key) {
  return mul_hi(top_32_bits(stretched_key), map.multiplier);
}

// How far into its bin a word lies, in units of 2^-32.
FUNCTION u32 fraction_of(linear_map map, word stretched_key) {
  return top_32_bits(stretched_key) * map.multiplier;
}
