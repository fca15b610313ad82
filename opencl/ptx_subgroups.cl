// The operations of a warp on NVIDIA's OpenCL, which has no sub-group extension but takes inline PTX.

#if HAS_PTX

FUNCTION void subgroup_barrier() { asm volatile("bar.warp.sync 0xffffffff;" ::: "memory"); }

FUNCTION uint subgroup_shuffle(uint value, uint source) {
  uint result;
  asm volatile("shfl.sync.idx.b32 %0, %1, %2, 31, 0xffffffff;" : "=r"(result) : "r"(value), "r"(source));
  return result;
}

FUNCTION uint subgroup_shuffle_up(uint value, uint distance) {
  uint result;
  asm volatile("shfl.sync.up.b32 %0, %1, %2, 0, 0xffffffff;" : "=r"(result) : "r"(value), "r"(distance));
  return result;
}

FUNCTION uint subgroup_ballot(bool vote) {
  uint result;
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, 0xffffffff; }"
               : "=r"(result)
               : "r"((uint)vote));
  return result;
}

FUNCTION uint subgroup_sum(uint value) {
#if PTX_ARCHITECTURE >= 8
  asm volatile("redux.sync.add.u32 %0, %0, 0xffffffff;" : "+r"(value));
#else
  UNROLL for (uint bit = 1; bit < 32; bit *= 2) value += subgroup_shuffle(value, thread_index() ^ bit);
#endif
  return value;
}

FUNCTION uint subgroup_max(uint value) {
#if PTX_ARCHITECTURE >= 8
  asm volatile("redux.sync.max.u32 %0, %0, 0xffffffff;" : "+r"(value));
#else
  UNROLL for (uint bit = 1; bit < 32; bit *= 2) value =
      max(value, subgroup_shuffle(value, thread_index() ^ bit));
#endif
  return value;
}

FUNCTION bool ptx_block_any(bool vote) {
  uint result;
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; bar.red.or.pred p, 0, p; selp.u32 %0, 1, 0, p; }"
               : "=r"(result)
               : "r"((uint)vote)
               : "memory");
  return result != 0;
}

#endif
