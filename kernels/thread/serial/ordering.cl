// One thread finds the stable order of words in shared memory, in linear time; see ordering.h.

#pragma parameters KEY_BYTES

#include "kernels/thread/serial/by_digits.cl"
#include "kernels/thread/serial/by_ranks.cl"
#include "kernels/thread/serial/by_tally.cl"

// Up to this count, comparing all pairs is faster than clearing and summing the counters of a radix sort.
enum { MOST_RANKED = KEY_BYTES == 8 ? 64 : 192 };

typedef struct {
  __local word* words;
  __local u16* order;
  __local u16* spare;
  __local u32* counters;
} ordering_room;

FUNCTION ordering_room ordering_room_in(__local u8* shared, ordering_layout at) {
  const ordering_room room = {(__local word*)shared, (__local u16*)(shared + at.order),
                              (__local u16*)(shared + at.spare), (__local u32*)(shared + at.counters)};
  return room;
}

// Returns the order of the room's first words, or null, which says that they are in order as they are.
FUNCTION __local const u16* order_words(ordering_room room, u32 count) {
  if (count > SHORT_LANE) {
    const word_survey found = survey_words(room.words, count);
    if (found.descents == 0) return 0;
    if (found.descents == count - 1) {
      ROLLED for (u32 i = 0; i < count; ++i) room.order[i] = (u16)(count - 1 - i);
      return room.order;
    }
    if (count > MOST_RANKED) {
      if (order_by_tally(room.words, count, room.order, room.spare, room.counters)) return room.order;
      return order_by_all_digits(room.words, found, count, room.order, room.spare, room.counters);
    }
  }
  order_by_ranks(room.words, 0, count, room.order);
  return room.order;
}
