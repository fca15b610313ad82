// Finds the rank that an entry (a k-th value or a quantile) wants, and writes the entry once the keys at that
// rank are known; see kth.h.

#pragma parameters KEY_BYTES

#include "kernels/base/halves.cl"
#include "kernels/base/layout.cl"
#include "kernels/base/per_lane.cl"
#include "kernels/base/widths.cl"
#include "kernels/kth/kth.h"
#include "kernels/order/key_order.cl"

#pragma instantiate "kernels/kth/blend.cl" as float with REAL = float
#if HAS_DOUBLE
#pragma instantiate "kernels/kth/blend.cl" as double with REAL = double
#endif

FUNCTION u32 task_length(const kth_task* task) { return (u32)task->shape.axis[0].extent; }

// NaNs have the last words. They count toward the rank of a k-th value, but not toward a quantile's.
FUNCTION bool minds_nans(const kth_task* task) {
  return KEY_BYTES > 1 && task->key_kind >= KTH_FLOATS && task->index_bytes == 0;
}

FUNCTION word infinite_key(const kth_task* task) { return (word)task->order.limit - KEY_SIGN; }

// The last word that counts toward a rank.
FUNCTION word last_number(const kth_task* task) {
  return minds_nans(task) ? float_bits_word(&task->order, infinite_key(task)) : KEY_ONES;
}

FUNCTION bool gives_nan(const kth_task* task, u32 numbers) {
  return numbers == 0 || (numbers < task_length(task) && !task->skips_nans);
}

// A rank, counted from 0. With a weight, the result lies between its key and the next: weight / 2^shift of
// the way from the nearer of them.
typedef struct {
  u64 weight;
  u32 shift;
  u32 rank;
  bool nearer_next;
} wanted_rank;

// A double from 0 to 1, times `last`, rounded as a double is. It is computed in integers, since a device may
// lack doubles.
FUNCTION wanted_rank scale_quantile(u64 quantile, u32 last) {
  const u32 exponent = max((u32)(quantile >> 52), 1u);
  const u64 digits = quantile - ((u64)(exponent - 1) << 52);
  const u64 low = digits * last, high = mul_hi(digits, (u64)last);
  const u32 dropped = high != 0 ? 64 + 11 - (u32)clz(high) : 64 - (u32)clz(low >> 53);
  u64 product = low >> dropped | high << 1 << (63 - dropped);
  const u64 unit = (u64)1 << dropped;
  product += 2 * (low & (unit - 1)) + (product & 1) > unit;

  wanted_rank scaled;
  scaled.shift = 1075 - exponent - dropped;
  scaled.rank = (u32)(product >> min(scaled.shift, 63u));
  scaled.weight = product - ((u64)scaled.rank << min(scaled.shift, 63u));
  scaled.nearer_next = false;
  return scaled;
}

// `numbers` is how many keys of the lane are not NaN, and is at least 1.
FUNCTION wanted_rank rank_of_quantile(const kth_task* task, u32 entry, u32 numbers) {
  wanted_rank wanted = scale_quantile(task->quantiles[entry], numbers - 1);
  const u64 rest = wanted.weight, middle = (u64)1 << (min(wanted.shift, 63u) - 1);
  if (task->method == METHOD_LINEAR) {
    wanted.nearer_next = rest > middle;
    wanted.weight = min(rest, 2 * middle - rest);
  } else {
    wanted.shift = 1;
    wanted.weight = task->method == METHOD_MIDPOINT && rest != 0;
    wanted.rank += task->method == METHOD_HIGHER && rest != 0;
    wanted.rank += task->method == METHOD_NEAREST && rest + (wanted.rank & 1) > middle;
  }
  return wanted;
}

FUNCTION u32 rank_of_k(const kth_task* task, __global const void* k, u64 lane) {
  return (u32)(min(max(per_lane_integer(task->k, k, lane), (i64)1), (i64)task_length(task)) - 1);
}

#if HAS_DOUBLE
FUNCTION double key_as_double(const kth_task* task, word key) {
  if (KEY_BYTES == 8 && task->key_kind == KTH_FLOATS) return as_double((u64)key);
  return task->key_kind == KTH_SIGNED ? (double)(i64)((u64)(key ^ KEY_SIGN) - KEY_SIGN) : (double)key;
}
#endif

// For floats of two or four bytes.
FUNCTION float key_as_float(const kth_task* task, word key) {
  if (KEY_BYTES == 2) return task->key_kind == KTH_BFLOATS ? from_bfloat16((u16)key) : from_half((u16)key);
  return float_with_bits((u32)key);
}

FUNCTION word float_as_key(const kth_task* task, float value) {
  if (KEY_BYTES == 2) return task->key_kind == KTH_BFLOATS ? to_bfloat16(value) : to_half(value);
  return float_bits(value);
}

// `found` and `next` are the words at the entry's rank and after it. Each is read only if it counts.
FUNCTION void write_quantile(const kth_task* task, __global void* out, u64 lane, u32 entry, u32 numbers,
                             wanted_rank wanted, word found, word next) {
  const i64 at = locate_lane(&task->shape, lane).of[KTH_OUT] + entry * task->shape.axis[0].stride[KTH_OUT];
  const bool is_nan = gives_nan(task, numbers), blends = !is_nan && wanted.weight != 0 && found != next;
  const word near = key_of(&task->order, blends && wanted.nearer_next ? next : found);
  const word far = key_of(&task->order, wanted.nearer_next ? found : next);
  const bool widens = !minds_nans(task) && (task->method == METHOD_LINEAR || task->method == METHOD_MIDPOINT);
#if HAS_DOUBLE
  if (widens || (KEY_BYTES == 8 && blends)) {
    double value = key_as_double(task, near);
    if (blends) value = blend_double(value, key_as_double(task, far), wanted.weight, wanted.shift);
    ((__global u64*)out)[at] = is_nan ? (u64)0x7FF8 << 48 : as_ulong(value);
    return;
  }
#endif
  word key = is_nan ? infinite_key(task) | infinite_key(task) >> 1 : near;
  if ((KEY_BYTES == 2 || KEY_BYTES == 4) && blends) {
    key = float_as_key(
        task, blend_float(key_as_float(task, near), key_as_float(task, far), wanted.weight, wanted.shift));
  }
  ((__global key_bits*)out)[at] = (key_bits)key;
}

// The key is read again, as its word need not tell all its bits.
FUNCTION void write_kth_value(const kth_task* task, __global const key_bits* keys, __global void* out,
                              __global void* indices_out, u64 lane, u32 position) {
  const offsets at = locate_lane(&task->shape, lane);
  ((__global key_bits*)out)[at.of[KTH_OUT]] =
      keys[at.of[KTH_KEYS] + position * task->shape.axis[0].stride[KTH_KEYS]];
  store_index(indices_out, at.of[KTH_INDICES], position, task->index_bytes);
}

// Turns keys into words, as `words_of` does. For a quantile of floats the order among NaNs does not matter,
// which halves the instructions: an addition wraps the negative NaNs, which totalOrder puts first, round to
// the end.
FUNCTION void task_words(const kth_task* task, word* words, const int count) {
  if (minds_nans(task)) {
    UNROLL for (int j = 0; j < count; ++j) {
      const word total = words[j] ^ ((0 - (words[j] >> (8 * KEY_BYTES - 1))) | KEY_SIGN);
      words[j] = (total + (word)task->order.limit + 1) & KEY_ONES;
    }
  } else {
    words_of(&task->order, words, words, count);
  }
}
