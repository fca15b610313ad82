// Between keys and their words. A word is an unsigned integer whose order is the sort order of its key.

#pragma parameters KEY_BYTES

#include "kernels/order/key_order.h"

typedef UNSIGNED_OF(KEY_BYTES) key_bits;
typedef WORD_OF(KEY_BYTES) word;  // 32 bits or more; the bits above the key's are zero

#define KEY_ONES ((word)(key_bits) ~(key_bits)0)
#define KEY_SIGN ((word)1 << (8 * KEY_BYTES - 1))

FUNCTION bool word_less(word a, word b) { return a < b; }
FUNCTION word choose_word(bool first, word a, word b) { return first ? a : b; }

FUNCTION u32 kind_of_order(const key_order* order) {
  return KEY_BYTES == 1 ? (u32)ORDER_INTEGERS : SPECIALIZED(ORDER_KIND, order->kind);
}

// Whether the keys are bools whose nonzero bytes all share one word.
FUNCTION bool trues_tie(const key_order* order) { return KEY_BYTES == 1 && (word)order->limit == 1; }

FUNCTION word integer_word(const key_order* order, word key) {
  if (KEY_BYTES == 1) key = min(key, (word)order->limit);
  return (key ^ (word)order->flip) & (word)order->mask;
}

// `total` is the key's rank in IEEE totalOrder, which puts the negative NaNs first. To put them last, all
// other keys move down by the number of those NaNs. That frees the highest words, which equal those NaNs' own
// bits.
FUNCTION word float_bits_word(const key_order* order, word key) {
  const word limit = (word)order->limit;
  const word total = key ^ (key & KEY_SIGN ? KEY_ONES : KEY_SIGN);
  const word ascending = key > limit ? key : total - (KEY_ONES - limit);
  return ((ascending ^ (word)order->flip) - (word)order->nan_word) & KEY_ONES;
}

// Both zeros get the word KEY_SIGN, and other numbers lie their magnitude above or below it.
FUNCTION word float_value_word(const key_order* order, word key) {
  const word magnitude = key & (KEY_SIGN - 1);
  const word number = (key ^ (word)order->flip) & KEY_SIGN ? KEY_SIGN - magnitude : KEY_SIGN + magnitude;
  return magnitude > (word)order->limit - KEY_SIGN ? (word)order->nan_word : number;
}

FUNCTION word word_of(const key_order* order, word key) {
  if (kind_of_order(order) == ORDER_INTEGERS) return integer_word(order, key);
  return kind_of_order(order) == ORDER_FLOAT_BITS ? float_bits_word(order, key)
                                                  : float_value_word(order, key);
}

// As word_of for a register array, which may be converted in place, with one branch for all of it.
FUNCTION void words_of(const key_order* order, const word* keys, word* words, const int count) {
  if (kind_of_order(order) == ORDER_INTEGERS) {
    UNROLL for (int j = 0; j < count; ++j) words[j] = integer_word(order, keys[j]);
  } else if (kind_of_order(order) == ORDER_FLOAT_BITS) {
    UNROLL for (int j = 0; j < count; ++j) words[j] = float_bits_word(order, keys[j]);
  } else {
    UNROLL for (int j = 0; j < count; ++j) words[j] = float_value_word(order, keys[j]);
  }
}

// Whether `keys_of` may fail to rebuild one of these keys from its word: a -0, a NaN, a true byte, or any key
// of a sort by a bit range.
FUNCTION bool any_loses_bits(const key_order* order, const word* keys, const int count) {
  if (kind_of_order(order) != ORDER_FLOAT_VALUES) return (word)order->mask != KEY_ONES || trues_tie(order);
  bool lossy = false;
  UNROLL for (int j = 0; j < count; ++j) {
    lossy |= (keys[j] == KEY_SIGN) | ((keys[j] | KEY_SIGN) > (word)order->limit);
  }
  return lossy;
}

FUNCTION word float_value_key(const key_order* order, word sorted) {
  const word magnitude = sorted < KEY_SIGN ? KEY_SIGN - sorted : sorted - KEY_SIGN;
  return magnitude == 0 ? 0 : magnitude | ((~sorted ^ (word)order->flip) & KEY_SIGN);
}

// The inverse of word_of, for the orders that give each key a word of its own.
FUNCTION word key_of(const key_order* order, word sorted) {
  if (kind_of_order(order) == ORDER_INTEGERS) return sorted ^ (word)order->flip;
  const word limit = (word)order->limit;
  const word ascending = ((sorted + (word)order->nan_word) & KEY_ONES) ^ (word)order->flip;
  const word total = ascending + (KEY_ONES - limit);
  return ascending > limit ? ascending : total ^ (total & KEY_SIGN ? KEY_SIGN : KEY_ONES);
}

// A key whose word no other exceeds. Where NaNs come first, that is -inf.
FUNCTION word key_sorted_last(const key_order* order) {
  if (kind_of_order(order) != ORDER_FLOAT_VALUES) return key_of(order, KEY_ONES);
  return (word)order->nan_word > KEY_SIGN ? KEY_ONES : (word)order->limit;
}

// The inverse of words_of, in place, for keys that lose no bits.
FUNCTION void keys_of(const key_order* order, word* words, const int count) {
  if (kind_of_order(order) == ORDER_INTEGERS) {
    UNROLL for (int j = 0; j < count; ++j) words[j] ^= (word)order->flip;
  } else if (kind_of_order(order) == ORDER_FLOAT_BITS) {
    UNROLL for (int j = 0; j < count; ++j) words[j] = key_of(order, words[j]);
  } else {
    UNROLL for (int j = 0; j < count; ++j) words[j] = float_value_key(order, words[j]);
  }
}
