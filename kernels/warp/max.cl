// The greatest unsigned integer of a warp.

#include "kernels/warp/warp.cl"

FUNCTION u32 warp_max(u32 value, __local u32* exchange) {
#if HAS_SUBGROUPS
  return subgroup_max(value);
#elif HAS_SHUFFLES
  UNROLL for (u32 distance = 1; distance < slice_threads(); distance *= 2) {
    value = max(value, subgroup_shuffle(value, thread_index() ^ distance));
  }
  if (warp_slices() == 1) return value;
  __local const u32* values = publish(value, exchange);
  for (u32 i = 0; i < WARP; i += slice_threads()) value = max(value, values[i]);
  return value;
#else
  __local const u32* values = publish(value, exchange);
  for (u32 i = 0; i < WARP; ++i) value = max(value, values[i]);
  return value;
#endif
}

// The upper halves decide which lower halves count.
FUNCTION u64 warp_max_u64(u64 value, __local u32* exchange) {
  const u32 mine = (u32)(value >> 32);
  const u32 top = warp_max(mine, exchange);
  return upsample(top, warp_max(mine == top ? (u32)value : 0, exchange));
}
