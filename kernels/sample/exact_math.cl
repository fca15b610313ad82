// A quotient, a power and a logarithm that give the same bits on every device. They use only operations that
// all devices round correctly, no product that a compiler could contract into a sum, and no denormal.

#include "kernels/base/float_bits.cl"

// Newton's method on the divisor's mantissa. All three numbers are positive and normal.
FUNCTION float exact_quotient(float dividend, float by) {
  const float mantissa = float_with_bits((float_bits(by) & 0x007FFFFF) | 0x3F800000);
  float inverse = fma(mantissa, -8.0f / 17, 24.0f / 17);
  UNROLL for (int i = 0; i < 2; ++i) inverse = fma(fma(-mantissa, inverse, 1.0f), inverse, inverse);
  const float guess = fma(dividend, inverse, 0.0f);
  const float refined = fma(fma(-mantissa, guess, dividend), inverse, guess);
  return float_with_bits(float_bits(refined) + 0x3F800000 - (float_bits(by) & 0x7F800000));
}

// 2^(exponent + bits) for an exponent of at most 1, within 2e-7 of its size. It is exact at 0. A result below
// 2^-120 is raised to 2^-120, and a NaN gives that too.
FUNCTION float exact_exp2(float exponent, const int bits) {
  const float clamped = fmax(exponent, (float)(-120 - bits));
  // The sum is rounded to a whole number, which its lowest bits then hold.
  const float rounder = (float)(0xC00000 + bits), whole = clamped + rounder;
  const float fraction = clamped - (whole - rounder);
  float power = fma(fraction, 0.00132647273f, 0.00967151299f);
  power = fma(fraction, power, 0.0555073358f);
  power = fma(fraction, power, 0.240222424f);
  power = fma(fraction, power, 0.693147004f);
  power = fma(fraction, power, 1.0f);
  return float_with_bits(float_bits(power) + (float_bits(whole) << 23));
}

// These round to the nearest integer, and a tie to the even one.
#if HAS_PTX

FUNCTION u32 nearest_u32(float value) {
  u32 nearest;
  asm("cvt.rni.u32.f32 %0, %1;" : "=r"(nearest) : "f"(value));
  return nearest;
}

FUNCTION u64 nearest_u64(float value) {
  u64 nearest;
  asm("cvt.rni.u64.f32 %0, %1;" : "=l"(nearest) : "f"(value));
  return nearest;
}

#else

FUNCTION u32 nearest_u32(float value) { return (u32)rint(value); }
FUNCTION u64 nearest_u64(float value) { return (u64)rint(value); }

#endif

// A positive integer as a float, truncated to its leading 24 bits.
FUNCTION float truncated_float(u64 number) {
  const u32 zeros = (u32)clz(number);
  return float_with_bits(((189 - zeros) << 23) + (u32)(number << zeros >> 40));
}

// log2(number / 2^bits) for a positive integer. It is exact at powers of two.
FUNCTION float exact_log2(u64 number, int bits) {
  const u32 from_three_quarters = float_bits(truncated_float(number)) - 0x3F400000;
  const float excess = float_with_bits((from_three_quarters & 0x007FFFFF) + 0x3F400000) - 1.0f;
  float slope = fma(excess, 0.0802152157f, -0.176379666f);
  slope = fma(excess, slope, 0.216661394f);
  slope = fma(excess, slope, -0.242505386f);
  slope = fma(excess, slope, 0.288139611f);
  slope = fma(excess, slope, -0.36058253f);
  slope = fma(excess, slope, 0.480903596f);
  slope = fma(excess, slope, -0.721348405f);
  slope = fma(excess, slope, 1.44269502f);
  return fma(excess, slope, (float)((int)(from_three_quarters >> 23) - bits));
}

// The same for a positive float, which may be denormal.
FUNCTION float exact_log2_of_float(float value) {
  const u32 bits = float_bits(value), exponent = max(bits >> 23, 1u);
  return exact_log2(bits - ((exponent - 1) << 23), 150 - (int)exponent);
}

// The share of a total, rounded down. The share lies in [0, 1).
FUNCTION u64 exact_share(float share, u64 total) { return mul_hi((u64)(share * 0x1p64f), total); }
