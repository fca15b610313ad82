#pragma once

// Spreads a range of words evenly, and in order, over a number of bins.

#include "key_order.cl"

typedef struct {
  word low;
  u32 shift;  // brings the range's highest bit to the top of a word
  u32 multiplier;
} linear_map;

FUNCTION u32 top_32_bits(word value) { return (u32)(value >> (8 * sizeof(word) - 32)); }

// For low < high and fewer than 2^16 bins.
FUNCTION linear_map make_linear_map(word low, word high, u32 bins) {
  linear_map map;
  map.low = low;
  map.shift = (u32)clz(high - low);
  map.multiplier = (bins << 16) / ((top_32_bits((high - low) << map.shift) >> 16) + 1);
  return map;
}

FUNCTION u32 bin_of(linear_map map, word key) {
  return mul_hi(top_32_bits((key - map.low) << map.shift), map.multiplier);
}

// How far into its bin a word lies, in units of 2^-32.
FUNCTION u32 fraction_of(linear_map map, word key) {
  return top_32_bits((key - map.low) << map.shift) * map.multiplier;
}
