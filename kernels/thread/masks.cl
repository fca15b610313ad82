// Compares a thread's words with a limit, and gathers the answers as the bits of a mask.

#pragma parameters KEY_BYTES

#include "kernels/order/key_order.cl"

// Appends a bit that says whether a word is above the limit. As PTX, because the compiler finds no way in two
// instructions.
FUNCTION u32 append_above(u32 mask, word value, word limit) {
#if HAS_PTX
  if (KEY_BYTES < 8) {
    asm("{ .reg .u32 sum; add.cc.u32 sum, %1, %2; addc.u32 %0, %0, %0; }"
        : "+r"(mask)
        : "r"((u32)value), "r"((u32)~limit));
    return mask;
  }
#endif
  return 2 * mask + (value > limit);
}

// Bit j says whether word j is above the limit. `count` is a constant of at most 32.
FUNCTION u32 mask_above(const word* words, const int count, word limit) {
  u32 mask = 0;
  UNROLL for (int j = count - 1; j >= 0; --j) mask = append_above(mask, words[j], limit);
  return mask;
}

// Bit j says whether word j is `least` or above. The bits from `count` on are arbitrary.
FUNCTION u32 mask_from(const word* words, const int count, word least) {
  return mask_above(words, count, least - 1) | (least == 0 ? ~0u : 0);
}

// Of a mask that has one.
FUNCTION int lowest_bit(u32 mask) { return 31 - (int)clz(mask & (0 - mask)); }
