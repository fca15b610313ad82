// The order of words of which few differ, by one pass that counts each and one that places it.

#pragma parameters KEY_BYTES

#include "kernels/thread/serial/by_ranks.cl"

enum { MOST_TALLIED = 64, TALLY_SLOT_BITS = 10, TALLY_SLOTS = 1 << TALLY_SLOT_BITS };

// Returns false, and leaves the order unwritten, on meeting too many distinct words. The tables take the
// place of the radix sort's counters, and `ids` gets a number for each word.
LARGE_FUNCTION bool order_by_tally(__local const word* words, u32 count, __local u16* order, __local u16* ids,
                                   __local u32* counters) {
  __local word* distinct = (__local word*)(counters + MOST_TALLIED);
  __local u16* ranked = (__local u16*)(distinct + padded_count(MOST_TALLIED));
  __local u8* slots = (__local u8*)(ranked + padded_count(MOST_TALLIED));  // an id plus 1, or 0 if empty
  for (u32 i = 0; i < TALLY_SLOTS; ++i) slots[i] = 0;

  const u32 most = min(count / 4, (u32)MOST_TALLIED);
  u32 known = 0;
  ROLLED for (u32 i = 0; i < count; ++i) {
    const word next = words[i];
    u32 slot = (u32)(next * 0x9E3779B97F4A7C15ul >> (64 - TALLY_SLOT_BITS));
    while (slots[slot] != 0 && distinct[slots[slot] - 1] != next) slot = (slot + 1) % TALLY_SLOTS;
    if (slots[slot] == 0) {
      if (known == most) return false;
      distinct[known] = next;
      counters[known] = 0;
      slots[slot] = (u8)++known;
    }
    const u32 id = slots[slot] - 1;
    ids[i] = (u16)id;
    ++counters[id];
  }

  order_by_ranks(distinct, 0, known, ranked);
  ROLLED for (u32 rank = 0, before = 0; rank < known; ++rank) {
    const u32 counted = counters[ranked[rank]];
    counters[ranked[rank]] = before;
    before += counted;
  }
  for (u32 i = 0; i < count; ++i) order[counters[ids[i]]++] = (u16)i;
  return true;
}
