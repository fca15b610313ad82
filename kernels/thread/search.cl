// Searches sorted keys in global memory.

#pragma parameters KEY_BYTES

#include "kernels/order/key_order.cl"
#include "kernels/thread/bisect.cl"

FUNCTION bool precedes(word found, word wanted, bool or_equal) {
  return found < wanted || (or_equal && found == wanted);
}

// The number of keys whose word is below `wanted` (the lower bound), or not above it (the upper bound).
FUNCTION u32 count_preceding(const key_order* order, __global const key_bits* keys, u32 count, word wanted,
                             bool or_equal) {
  u32 found = 0;
  BISECT(u32, found, count, precedes(word_of(order, keys[probe]), wanted, or_equal));
  return found;
}
