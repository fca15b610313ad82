// From random numbers to the bits of a key, for the kernels that make data.

FUNCTION float fraction_of(u64 noise) { return ((float)(u32)noise + 0.5f) * 0x1p-32f; }

FUNCTION float normal_of(u64 noise) {
  return sqrt(fabs(2.0f * log(fraction_of(noise)))) * cospi(2.0f * fraction_of(noise >> 32));
}

// Rounds toward zero. A double takes the digits that a float lacks from `noise`.
FUNCTION u64 float_key(float value, i64 type, u64 noise) {
  const u32 bits = as_uint(value);
  if (bits_in(type) == 32) return bits;
  if (kind_of(type) == BRAIN_FLOAT_TYPE) return bits >> 16;
  const u64 sign = bits >> 31 ? sign_of(type) : 0;
  const u64 magnitude = bits & 0x7FFFFFFF;
  if (bits_in(type) == 64)
    return magnitude ? sign | (magnitude + ((u64)896 << 23)) << 29 | noise >> 35 : sign;
  if (fabs(value) < 0x1p-14f) return sign | (u32)(fabs(value) * 0x1p24f);
  return sign | (fabs(value) < 65504.0f ? (magnitude - (112u << 23)) >> 13 : 0x7BFF);
}

FUNCTION u64 random_key(u64 noise, i64 type) {
  return is_float(type) ? float_key(normal_of(noise), type, hash(noise)) : noise;
}

// Integers saturate at half of their range.
FUNCTION u64 number_key(float value, i64 type, u64 noise) {
  if (is_float(type)) return float_key(value, type, noise);
  return value < (float)sign_of(type) ? (u64)value : sign_of(type) - 1;
}

FUNCTION u64 least_key(i64 type) {
  if (is_float(type)) return sign_of(type) | infinity_of(type);
  return kind_of(type) == SIGNED_TYPE ? sign_of(type) : 0;
}

FUNCTION u64 greatest_key(i64 type) {
  if (is_float(type)) return infinity_of(type);
  return kind_of(type) == SIGNED_TYPE ? sign_of(type) - 1 : low_bits(bits_in(type));
}

// Narrow integers wrap. A double holds a number below 2^53 exactly. The number is not negative.
FUNCTION u64 whole_key(i64 number, i64 type) {
  if (!is_float(type) || number == 0) return (u64)number;
  if (bits_in(type) < 64) return float_key((float)number, type, 0);
  u64 digits = (u64)number, exponent = 1023 + 63;
  for (u32 shift = 32; shift > 0; shift /= 2) {
    if (digits >> (64 - shift) != 0) continue;
    digits <<= shift;
    exponent -= shift;
  }
  return exponent << 52 | (digits >> 11 & low_bits(52));
}

// Equal values give equal keys. Integers hold a value in fixed point, with five eighths of their bits after
// the point, and saturate; unsigned ones have their zero in the middle.
FUNCTION u64 measured_key(float value, i64 type) {
  if (is_float(type)) return float_key(value, type, hash(as_uint(value)));
  const float scaled = value * (float)((u64)1 << bits_in(type) * 5 / 8);
  const u64 magnitude = number_key(fabs(scaled), type, 0);
  return (value < 0 ? 0 - magnitude : magnitude) + (kind_of(type) == UNSIGNED_TYPE ? sign_of(type) : 0);
}
