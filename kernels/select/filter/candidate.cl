// A candidate is a key that may be among a chunk's first k. This is how the filter compares and stores them.

#pragma parameters KEY_BYTES

#include "kernels/select/filter/filter.h"
#include "kernels/select/selection.cl"

// A key's word, named `sorted`, and its position in the chunk. Positions make all candidates differ, so ties
// need no care anywhere. A bound is a candidate too, and admits all that do not come after it.
typedef struct {
  u32 position;
  word sorted;
} candidate;

// In shared memory a candidate is an item of the merge sort of tiles. A word of up to four bytes and its
// position make one word of eight bytes there. The functions that are used of that sort take any odd window.
enum { WIDE_CANDIDATES = KEY_BYTES == 8, CANDIDATE_WINDOW = LANESORT_CANDIDATE_WINDOW(KEY_BYTES) };

#pragma instantiate "kernels/block/tile_merge.cl" as stored with KEY_BYTES = 8, AS_DOUBLE = 0,     \
                                                                 WITH_POSITIONS = WIDE_CANDIDATES, \
                                                                 ITEMS = CANDIDATE_WINDOW

FUNCTION candidate candidate_at(__local const item_stored* list, u32 index) {
  const item_stored stored = read_item_stored(list + index);
  const candidate found = {item_position_stored(stored),
                           (word)(item_word_stored(stored) >> (WIDE_CANDIDATES ? 0 : 32))};
  return found;
}

FUNCTION void put_candidate(__local item_stored* list, u32 index, candidate c) {
  list[index] =
      make_item_stored(WIDE_CANDIDATES ? (u64)c.sorted : upsample((u32)c.sorted, c.position), c.position);
}

FUNCTION bool comes_before(candidate a, candidate b) {
  if (KEY_BYTES == 8) return a.sorted < b.sorted || (a.sorted == b.sorted && a.position < b.position);
  return upsample((u32)a.sorted, a.position) < upsample((u32)b.sorted, b.position);
}

// How many of a list's first `count` candidates come before `c`.
FUNCTION u32 count_before(__local const item_stored* list, u32 count, candidate c) {
  u32 before = 0;
#pragma unroll 8
  for (u32 i = 0; i < count; ++i) before += comes_before(candidate_at(list, i), c);
  return before;
}
