// How the threads of kth_sieve count keys and keep candidates. With HAS_SUBGROUPS a warp acts as one, and all
// its threads must reach each call. Without, each thread acts alone, so there is no barrier.

#pragma parameters KEY_BYTES ITEMS

#include "kernels/kth/source.cl"
#include "kernels/thread/masks.cl"

#pragma instantiate "kernels/warp/scan.cl" as u32 with NUMBER = u32

// Room for candidates, in shared memory or in scratch.
typedef struct {
  __local key_bits* stage;
  __global key_bits* list;
  __global u32* listed;  // how many were offered to the list, whether or not it had room
  u32 stage_capacity;
  u32 capacity;
  bool with_positions;
} candidate_room;

FUNCTION void count_marked(__local u32* counter, u32 marked) {
#if HAS_SUBGROUPS
  const u32 count = subgroup_sum(popcount(marked));
  if (index_in_warp() == 0) atomic_add(counter, count);
#else
  if (marked != 0) atomic_add(counter, popcount(marked));
#endif
}

// `first` is the position of the thread's first word.
FUNCTION void stage_marked(const candidate_room* room, const word* words, u32 marked, u32 first, u32 place) {
  __local key_bits* slot = room->stage + place;
  UNROLL for (int j = 0; j < ITEMS; ++j) {
    if (marked >> j & 1) *slot++ = (key_bits)words[j];
  }
  __local u32* position = (__local u32*)(room->stage + room->stage_capacity) + place;
  ROLLED for (u32 left = room->with_positions ? marked : 0; left != 0; left &= left - 1) {
    *position++ = first + lowest_bit(left) * WARP;
  }
}

// Goes past the stage, for `total` candidates. A warp's stores are neighbours.
FUNCTION void list_marked(const candidate_room* room, const word* words, u32 marked, u32 first, u32 total) {
  u32 place = 0;
  if (!HAS_SUBGROUPS || index_in_warp() == 0) place = atomic_add(room->listed, total);
#if HAS_SUBGROUPS
  place = subgroup_shuffle(place, 0);
#endif
  if (place + total > room->capacity) return;
  __global u32* positions = (__global u32*)(room->list + room->capacity);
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
    if (is_marked) room->list[at] = (key_bits)words[j];
    if (is_marked && room->with_positions) positions[at] = first + j * WARP;
  }
}

// Candidates wait in the stage while it has room. The one offer that crosses its end notes where it stops. A
// warp with many, as sorted keys give it, lists them at once: in the stage they would all meet in few banks.
FUNCTION void keep_marked(const candidate_room* room, __local kth_tally* tally, const word* words, u32 marked,
                          u32 first, __local u32* exchange) {
  u32 total = popcount(marked), before = 0, place = ~0u;
#if HAS_SUBGROUPS
  before = warp_exclusive_sum_u32(total, exchange);
  total = subgroup_sum(total);
#endif
  if (total == 0) return;
  if (!HAS_SUBGROUPS || (index_in_warp() == 0 && total <= WARP * ITEMS / 2)) {
    place = atomic_add(tally->bracket.counts + COUNT_KEPT, total);
    if (place <= room->stage_capacity && place + total > room->stage_capacity) tally->staged = place;
  }
#if HAS_SUBGROUPS
  place = subgroup_shuffle(place, 0);
#endif
  if (place <= room->stage_capacity && place + total <= room->stage_capacity) {
    stage_marked(room, words, marked, first, place + before);
  } else {
    list_marked(room, words, marked, first, total);
  }
}
