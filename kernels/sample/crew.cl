// A *crew* is the threads that read a group of tokens together: a warp under HAS_SUBGROUPS, and otherwise one
// thread. So these functions hold no barrier, and the crews of a block may take different branches.

#include "kernels/sample/sampling.h"

enum { CREW = HAS_SUBGROUPS ? WARP : 1 };

// A *slice* is the part of a group that a crew reads at once: QUAD neighbouring logits for each member.
enum { SLICE_TOKENS = CREW * QUAD, GROUP_SLICES = GROUP_TOKENS / SLICE_TOKENS };

// A *batch* is the quads whose loads a thread has in flight together. A thread that is a crew by itself reads
// neighbouring quads, which the cache serves, so there a longer batch would only slow the compiler.
enum { BATCH_QUADS = HAS_SUBGROUPS ? TASK_STEP_GROUPS : 1 };

FUNCTION u32 crew_index() { return thread_index() / CREW; }
FUNCTION u32 index_in_crew() { return thread_index() % CREW; }
FUNCTION u32 block_crews() { return block_threads() / CREW; }

// Clears the highest set bit of a mask, and returns that bit's index.
FUNCTION u32 take_highest_bit(u32* mask) {
  const u32 bit = 31 - clz(*mask);
  *mask ^= 1u << bit;
  return bit;
}

#if HAS_SUBGROUPS

FUNCTION u32 crew_sum(u32 value) { return subgroup_sum(value); }
FUNCTION u32 crew_max(u32 value) { return subgroup_max(value); }
FUNCTION u32 crew_ballot(bool vote) { return subgroup_ballot(vote); }

FUNCTION u64 crew_sum_u64(u64 value) {
  const u32 mask = (1 << 26) - 1;
  return ((u64)subgroup_sum((u32)(value >> 52)) << 52) +
         ((u64)subgroup_sum((u32)(value >> 26) & mask) << 26) + subgroup_sum((u32)value & mask);
}

// For values below 2^48.
FUNCTION u64 crew_sum_of_weights(u64 value) {
  return ((u64)subgroup_sum((u32)(value >> 24)) << 24) + subgroup_sum((u32)value & 0xFFFFFF);
}

#else

FUNCTION u32 crew_sum(u32 value) { return value; }
FUNCTION u32 crew_max(u32 value) { return value; }
FUNCTION u32 crew_ballot(bool vote) { return vote; }
FUNCTION u64 crew_sum_u64(u64 value) { return value; }
FUNCTION u64 crew_sum_of_weights(u64 value) { return value; }

#endif
