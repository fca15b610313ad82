// A crew is the threads that read a group together: a warp where its operations are instructions, and
// otherwise one thread. So these functions hold no barrier, and crews may go their own ways.

#include "kernels/sample/sampling.h"

enum { CREW = HAS_SUBGROUPS ? WARP : 1 };

// A crew reads a slice of a group with one quad for each member.
enum { SLICE_TOKENS = CREW * QUAD, GROUP_SLICES = GROUP_TOKENS / SLICE_TOKENS };

// How many quads a thread has on their way. A thread that is a crew by itself reads neighbouring ones, which
// the cache serves, so there a batch would only lengthen the build.
enum { BATCH_QUADS = HAS_SUBGROUPS ? TASK_STEP_GROUPS : 1 };

FUNCTION u32 crew_index() { return thread_index() / CREW; }
FUNCTION u32 index_in_crew() { return thread_index() % CREW; }
FUNCTION u32 block_crews() { return block_threads() / CREW; }

// Clears it, and returns its number.
FUNCTION u32 take_highest_bit(u32* mask) {
  const u32 bit = 31 - clz(*mask);
  *mask ^= 1u << bit;
  return bit;
}

#if HAS_SUBGROUPS

FUNCTION u32 crew_sum(u32 value) { return subgroup_sum(value); }
FUNCTION u32 crew_max(u32 value) { return subgroup_max(value); }
FUNCTION u32 crew_ballot(bool vote) { return subgroup_ballot(vote); }

// For values below 2^48.
FUNCTION u64 crew_sum_of_weights(u64 value) {
  return ((u64)subgroup_sum((u32)(value >> 24)) << 24) + subgroup_sum((u32)value & 0xFFFFFF);
}

#else

FUNCTION u32 crew_sum(u32 value) { return value; }
FUNCTION u32 crew_max(u32 value) { return value; }
FUNCTION u32 crew_ballot(bool vote) { return vote; }
FUNCTION u64 crew_sum_of_weights(u64 value) { return value; }

#endif
