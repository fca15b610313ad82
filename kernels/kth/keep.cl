// How the threads of kth_sieve count keys and keep candidates. With HAS_SUBGROUPS a warp acts as one, and all
// its threads must reach each call. Without, each thread acts alone, so there is no barrier.
//
// Candidates go to a *stage* in shared memory, or if that has no room, straight to the job's *list* in global
// memory.

#pragma parameters KEY_BYTES ITEMS

#include "kernels/kth/source.cl"
#include "kernels/thread/masks.cl"

#pragma instantiate "kernels/warp/scan.cl" as u32 with NUMBER = u32

// Packs the bit counts of two masks into the halves of one number, so that one sum over a warp adds both.
FUNCTION u32 count_pair(u32 first, u32 second) { return popcount(second) * 0x10000 + popcount(first); }

// Adds a pair of counts to `counters[0]` and `counters[2]`, and returns what the second held. Two threads of
// a warp add one count each in the same instruction, which also keeps the compiler from adding code of its
// own to aggregate the warp's atomics.
FUNCTION u32 add_pair(__local u32* counters, u32 pair) {
#if HAS_SUBGROUPS
  u32 held = 0;
  if (index_in_warp() < 2)
    held = atomic_add(counters + 2 * index_in_warp(), pair >> 16 * index_in_warp() & 0xFFFF);
  return subgroup_shuffle(held, 1);
#else
  if ((pair & 0xFFFF) != 0) atomic_add(counters, pair & 0xFFFF);
  return pair >> 16 != 0 ? atomic_add(counters + 2, pair >> 16) : 0;
#endif
}

FUNCTION u32 total_of_pair(u32 pair) {
#if HAS_SUBGROUPS
  return subgroup_sum(pair);
#else
  return pair;
#endif
}

// Stores the `marked` words in the stage, from `place` on. A stage or a list holds `capacity` words, and then
// their positions if an index is wanted. `first` is the position of the thread's first word.
FUNCTION void stage_marked(const kth_task* task, __local key_bits* stage, u32 capacity, u32 place,
                           const word* words, u32 marked, u32 first) {
  __local key_bits* slot = stage + place;
  UNROLL for (int j = 0; j < ITEMS; ++j) {
    if (marked >> j & 1) *slot++ = (key_bits)words[j];
  }
  if (task->index_bytes == 0) return;
  __local u32* position = (__local u32*)(stage + capacity) + place;
  ROLLED for (u32 left = marked; left != 0; left &= left - 1)* position++ = first + lowest_bit(left) * WARP;
}

// The same without positions, from a copy of the thread's stripe in shared memory.
// Registers cannot be indexed, so `stage_marked` has to visit the unmarked words too.
FUNCTION void stage_copied(__local key_bits* slot, __local const key_bits* copy, u32 marked) {
  ROLLED while (marked != 0) {
    const u32 j = 31 - clz(marked);
    marked ^= 1u << j;
    *slot++ = copy[j * WARP];
  }
}

// Writes `total` candidates straight to the list. `listed` counts all that were offered, whether or not there
// was room. The threads of a warp store to neighbouring places.
FUNCTION void list_marked(const kth_task* task, __global key_bits* list, u32 capacity, __global u32* listed,
                          u32 total, const word* words, u32 marked, u32 first) {
  u32 place = 0;
  if (!HAS_SUBGROUPS || index_in_warp() == 0) place = atomic_add(listed, total);
#if HAS_SUBGROUPS
  place = subgroup_shuffle(place, 0);
#endif
  if (place + total > capacity) return;
  __global u32* positions = (__global u32*)(list + capacity);
  UNROLL for (int j = 0; j < ITEMS; ++j) {
    const bool is_marked = marked >> j & 1;
#if HAS_SUBGROUPS
    const u32 votes = subgroup_ballot(is_marked);
    const u32 at = place + popcount(votes & ((1u << index_in_warp()) - 1));
    place += popcount(votes);
#else
    const u32 at = place;
    place += is_marked;
#endif
    if (is_marked) list[at] = (key_bits)words[j];
    if (is_marked && task->index_bytes != 0) positions[at] = first + j * WARP;
  }
}

// Where a thread's candidates go in the stage, if it takes them, and how many are offered with them.
typedef struct {
  u32 place;
  u32 total;
  bool is_taken;
} stage_offer;

// Counts the words `below` a bracket, and offers those `within` it to the stage. The one offer that crosses
// the stage's end notes where it stops. A warp with many candidates, as happens with sorted keys, makes no
// offer, because its stores to the stage would conflict in a few banks.
FUNCTION stage_offer offer_to_stage(__local kth_tally* tally, u32 capacity, u32 below, u32 within,
                                    __local u32* exchange) {
  const u32 own = count_pair(below, within), both = total_of_pair(own);
  stage_offer offer;
  offer.total = both >> 16;
  const bool is_made = offer.total <= WARP * ITEMS / 2;
  const u32 start = add_pair(tally->bracket.counts + COUNT_BELOW, is_made ? both : both & 0xFFFF);
  offer.place = start;
#if HAS_SUBGROUPS
  offer.place += warp_exclusive_sum_u32(own >> 16, exchange);
#endif
  offer.is_taken = is_made && start + offer.total <= capacity;
  if (!offer.is_taken && is_made && start <= capacity && (!HAS_SUBGROUPS || index_in_warp() == 0)) {
    tally->staged = start;
  }
  return offer;
}
