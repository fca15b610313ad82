// The operations of a warp on Intel's sub-group extension or on those of Khronos. A sub-group is taken to be
// consecutive threads. SUBGROUP_WIDTH is the width that the entry point demands, or 0 if the compiler
// chooses.

#if HAS_SHUFFLES

#if INTEL_SUBGROUPS
#define SHUFFLE intel_sub_group_shuffle
#else
#ifdef cl_khr_subgroups
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#endif
#define SHUFFLE sub_group_shuffle
#endif

FUNCTION uint subgroup_width() { return SUBGROUP_WIDTH != 0 ? SUBGROUP_WIDTH : get_max_sub_group_size(); }

// A thread's slice is the threads that are both in its warp and in its sub-group.
FUNCTION uint slice_threads() { return min(subgroup_width(), 32u); }

// The value of the thread of this slice whose index is `source`, modulo the size of a slice.
FUNCTION uint subgroup_shuffle(uint value, uint source) {
  const uint last = slice_threads() - 1;
  return SHUFFLE(value, (get_sub_group_local_id() & ~last) | (source & last));
}

// The first `distance` threads of a slice get values that mean nothing.
FUNCTION uint subgroup_shuffle_up(uint value, uint distance) {
  return subgroup_shuffle(value, thread_index() - distance);
}

// A bit for each thread of this slice that votes true, the first thread's lowest.
FUNCTION uint subgroup_ballot(bool vote) {
  const uint own = get_sub_group_local_id(), warp = subgroup_width() > 32 ? own / 32 : 0;
#if !INTEL_SUBGROUPS && defined(cl_khr_subgroup_ballot)
  const uint4 votes = sub_group_ballot(vote);
  return warp == 0 ? votes.x : warp == 1 ? votes.y : warp == 2 ? votes.z : votes.w;
#else
  uint votes = 0;
  for (uint each = 0; each * 32 < subgroup_width(); ++each) {
    const uint of_warp = sub_group_reduce_add((uint)(vote && each == warp) << own % 32);
    if (each == warp) votes = of_warp;
  }
  return votes;
#endif
}

#if HAS_SUBGROUPS  // A sub-group is a warp.
FUNCTION void subgroup_barrier() { sub_group_barrier(CLK_LOCAL_MEM_FENCE); }
FUNCTION uint subgroup_sum(uint value) { return sub_group_reduce_add(value); }
FUNCTION uint subgroup_max(uint value) { return sub_group_reduce_max(value); }
#endif

#endif
