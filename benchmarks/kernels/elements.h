// What every .cl file of this folder may use. Each defines `u64 visit(u64 i, const job* work)`, which both
// backends call for each i of a range, and whose results they add up. None shares code with the library.

typedef struct {
  i64 number[JOB_NUMBERS];
  __global u8* buffer[JOB_BUFFERS];
} job;

FUNCTION u32 bits_in(i64 type) { return 8 * (u32)(type % 32); }
FUNCTION i64 kind_of(i64 type) { return type / 32 * 32; }
FUNCTION bool is_float(i64 type) { return type >= FLOAT_TYPE; }
FUNCTION u64 low_bits(u32 count) { return count < 64 ? ((u64)1 << count) - 1 : ~(u64)0; }
FUNCTION u64 sign_of(i64 type) { return (u64)1 << (bits_in(type) - 1); }

FUNCTION u64 infinity_of(i64 type) {
  if (bits_in(type) == 16) return kind_of(type) == FLOAT_TYPE ? 0x7C00 : 0x7F80;
  return bits_in(type) == 32 ? 0x7F800000 : (u64)0x7FF << 52;
}

FUNCTION u64 load(__global const u8* elements, i64 type, u64 at) {
  if (bits_in(type) == 8) return elements[at];
  if (bits_in(type) == 16) return ((__global const u16*)elements)[at];
  if (bits_in(type) == 32) return ((__global const u32*)elements)[at];
  return ((__global const u64*)elements)[at];
}

FUNCTION void store(__global u8* elements, i64 type, u64 at, u64 bits) {
  if (bits_in(type) == 8) elements[at] = (u8)bits;
  if (bits_in(type) == 16) ((__global u16*)elements)[at] = (u16)bits;
  if (bits_in(type) == 32) ((__global u32*)elements)[at] = (u32)bits;
  if (bits_in(type) == 64) ((__global u64*)elements)[at] = bits;
}

// A number that compares as the key does: -0 equals +0, and every NaN is the largest.
FUNCTION u64 rank_of(u64 key, i64 type) {
  const u64 sign = sign_of(type);
  if (!is_float(type)) return kind_of(type) == SIGNED_TYPE ? key ^ sign : key;
  const u64 magnitude = key & (sign - 1);
  if (magnitude > infinity_of(type)) return low_bits(bits_in(type));
  return key & sign ? sign - magnitude : sign + magnitude;
}

// One step of SplitMix64.
FUNCTION u64 hash(u64 x) {
  x = (x + 1) * 0x9E3779B97F4A7C15UL;
  x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9UL;
  x = (x ^ (x >> 27)) * 0x94D049BB133111EBUL;
  return x ^ (x >> 31);
}

// A float of any type, of moderate size, as a float. A double is cut short.
FUNCTION float load_float(__global const u8* elements, i64 type, u64 at) {
  const u64 bits = load(elements, type, at);
  const u64 magnitude = bits & (sign_of(type) - 1);
  float value = as_float((u32)magnitude);
  if (bits_in(type) == 64) value = magnitude == 0 ? 0 : as_float((u32)((magnitude >> 29) - ((u64)896 << 23)));
  if (bits_in(type) == 64 && magnitude >= infinity_of(type))
    value = as_float((u32)(magnitude >> 29) & 0x7FFFFFFF);
  if (bits_in(type) == 16 && kind_of(type) == BRAIN_FLOAT_TYPE) value = as_float((u32)magnitude << 16);
  if (bits_in(type) == 16 && kind_of(type) == FLOAT_TYPE) {
    const u32 bias = magnitude >= 0x7C00 ? 224 : 112;
    value = magnitude < 0x400 ? magnitude * 0x1p-24f : as_float(((u32)magnitude << 13) + (bias << 23));
  }
  return bits & sign_of(type) ? -value : value;
}

FUNCTION bool is_finite(float value) { return (as_uint(value) & 0x7F800000) != 0x7F800000; }

// Kahan's sum, whose error does not grow with the number of terms. Not every device has doubles.
typedef struct {
  float total;
  float excess;
} careful_sum;

FUNCTION void add_to(careful_sum* sum, float term) {
  const float corrected = term - sum->excess;
  const float total = sum->total + corrected;
  sum->excess = is_finite(total) ? total - sum->total - corrected : 0;
  sum->total = total;
}

// Whether `got` is `wanted` as rounded to the type, give or take `slack`.
FUNCTION bool is_near(float got, float wanted, float slack, i64 type) {
  const bool is_half = bits_in(type) == 16 && kind_of(type) == FLOAT_TYPE;
  const float step = is_half ? 0x1p-10f : bits_in(type) == 16 ? 0x1p-7f : 0x1p-19f;
  if (wanted != wanted) return got != got;
  if (is_half && fabs(wanted) >= 65504) return fabs(got) >= 65504;
  if (!is_finite(wanted)) return got == wanted;
  return fabs(got - wanted) <= step * fabs(wanted) + slack + (is_half ? 0x1p-24f : 0);
}
