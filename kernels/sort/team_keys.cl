// A team sorts keys that lie in shared memory, in padded slots; see block/tile.h.

#pragma parameters KEY_BYTES WITH_POSITIONS AS_DOUBLE ITEMS

#include "kernels/block/tile.h"
#include "kernels/warp/team_sort.cl"

// The ITEMS neighbouring keys of one member. The members' keys follow each other.
typedef struct {
  u32 first;     // before padding
  i32 held;      // how many of them exist; it may lie below 0 or above ITEMS
  u32 position;  // the number by which the first is known; these must rise through the team's keys
  bool aligned;  // a constant: whether all ITEMS slots are the member's own, with no gap between them
} member_keys;

FUNCTION u32 slot_of_member(member_keys mine, int j) {
  return mine.aligned ? padded_slot(mine.first) + j : padded_slot(mine.first + j);
}

// If WITH_POSITIONS, the keys stay where they are, and `source[j]` becomes the position of the key that
// belongs in the member's slot j. Otherwise the keys are sorted in place. `swapped` is that of `sort_team`.
FUNCTION void sort_team_keys(const key_order* order, __local key_bits* keys, member_keys mine, u32 members,
                             __local item* swapped, u32* source) {
  word words[ITEMS];
  UNROLL for (int j = 0; j < ITEMS; ++j) words[j] = j < mine.held ? keys[slot_of_member(mine, j)] : 0;
  words_of(order, words, words, ITEMS);
  item items[ITEMS];
  UNROLL for (int j = 0; j < ITEMS; ++j) {
    items[j] = make_item(j < mine.held ? words[j] : KEY_ONES, mine.position + j);
  }

  sort_team(items, members, swapped);

  if (WITH_POSITIONS) {
    UNROLL for (int j = 0; j < ITEMS; ++j) source[j] = item_position(items[j]);
  } else {
    UNROLL for (int j = 0; j < ITEMS; ++j) words[j] = item_word(items[j]);
    keys_of(order, words, ITEMS);
    UNROLL for (int j = 0; j < ITEMS; ++j) {
      if (mine.aligned || j < mine.held) keys[slot_of_member(mine, j)] = (key_bits)words[j];
    }
  }
}
