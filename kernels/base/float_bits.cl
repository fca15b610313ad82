// Between a float and its bits.

#include "kernels/base/integers.h"

typedef union {
  float value;
  u32 bits;
} float_or_bits;

FUNCTION float float_with_bits(u32 bits) {
  float_or_bits both;
  both.bits = bits;
  return both.value;
}

FUNCTION u32 float_bits(float value) {
  float_or_bits both;
  both.value = value;
  return both.bits;
}
