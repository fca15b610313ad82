#pragma once

#include "kernels/base/integers.h"

BEGIN_COMMON

enum {
  ORDER_INTEGERS,      // one word for each key, unless a bit range masks some bits or trues tie
  ORDER_FLOAT_BITS,    // one word for each bit pattern
  ORDER_FLOAT_VALUES,  // both zeros share a word, and so do all NaNs
};

// How a key maps to an unsigned word whose integer order is the sort order.
typedef struct {
  u64 flip;      // the bits to invert: the sign of a signed integer, and all of them when descending
  u64 mask;      // integers: the bits that count
  u64 limit;     // floats: the bits of -inf, above which lie the negative NaNs; all ones for totalOrder.
                 // Keys of one byte are clamped to it, so 1 makes all true bytes of a bool tie
  u64 nan_word;  // FLOAT_VALUES: the word of every NaN. FLOAT_BITS: the rotation that moves NaNs last
  u32 kind;
  u32 unused;
} key_order;

END_COMMON
