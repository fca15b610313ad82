// Between float and the bits of the 16-bit floats. Widening is exact; narrowing rounds to the nearest even.

#include "kernels/base/float_bits.cl"

FUNCTION float from_bfloat16(u16 bits) { return float_with_bits((u32)bits << 16); }

FUNCTION u16 to_bfloat16(float value) {
#if HAS_PTX && PTX_ARCHITECTURE >= 8
  u32 pair;  // The instruction for a pair is the faster one.
  asm("cvt.rn.bf16x2.f32 %0, %1, %1;" : "=r"(pair) : "f"(value));
  return (u16)pair;
#else
  const u32 bits = float_bits(value);
  return (u16)(value != value ? 0x7FFF : (bits + 0x7FFF + (bits >> 16 & 1)) >> 16);
#endif
}

#if HAS_PTX

FUNCTION float from_half(u16 bits) {
  float value;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
  return value;
}

FUNCTION u16 to_half(float value) {
  u16 bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
  return bits;
}

#else  // These two built-ins need no cl_khr_fp16.

FUNCTION float from_half(u16 bits) { return vload_half(0, (const half*)&bits); }

FUNCTION u16 to_half(float value) {
  u16 bits;
  vstore_half_rte(value, 0, (half*)&bits);
  return bits;
}

#endif
