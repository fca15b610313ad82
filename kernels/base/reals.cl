// Arithmetic on the four float types. An element has BYTES bytes, and BFLOAT tells bfloat16 from half.

#pragma parameters BYTES BFLOAT

#include "kernels/base/halves.cl"
#include "kernels/base/packs.cl"

typedef REAL_OF(BYTES) real;  // double for doubles, else float
typedef WORD_OF(BYTES) real_bits;

typedef union {
  real value;
  real_bits bits;
} real_or_bits;

FUNCTION real real_of_bits(u64 bits) {
  real_or_bits both;
  both.bits = (real_bits)bits;
  return both.value;
}

FUNCTION real_bits bits_of_real(real value) {
  real_or_bits both;
  both.value = value;
  return both.bits;
}

FUNCTION real widened(pack element) {
  if (BYTES > 2) return real_of_bits(bits_in(element));
  return BFLOAT ? from_bfloat16((u16)element.limb[0]) : from_half((u16)element.limb[0]);
}

FUNCTION pack rounded(real value) {
  if (BYTES == 2) return pack_of(BFLOAT ? to_bfloat16((float)value) : to_half((float)value));
  return pack_of(bits_of_real(value));
}

// Where the exponential overflows, the result is below the normal numbers and becomes 0.
FUNCTION real logistic(real x) {
#if HAS_PTX
  if (BYTES == 2) {  // NVIDIA's approximations err by far less than a 16-bit float can show.
    float power, result;
    asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(power) : "f"((float)x * -1.44269504f));
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(1 + power));
    return result;
  }
#endif
  return 1 / (1 + exp(-x));
}
