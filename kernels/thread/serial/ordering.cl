// One thread finds the stable order of words in shared memory, in linear time; see ordering.h.

#pragma parameters KEY_BYTES

#pragma instantiate "kernels/thread/serial/words.cl" with SPACE = __local

// Up to these counts, comparing all pairs is faster than clearing and summing the counters of a radix sort.
enum { MOST_PAIRED = 4, MOST_RANKED = KEY_BYTES == 8 ? 96 : 192, MOST_INSERTED = 24 };

// Fewer words are ranked sooner than they are surveyed.
enum { LEAST_SURVEYED = 17 };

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

// The order of up to MOST_PAIRED words. Those that are missing count as the greatest.
FUNCTION void order_by_pairs(__local const word* words, u32 count, __local u16* order) {
  const word a = words[0], b = count > 1 ? words[1] : ~(word)0, c = count > 2 ? words[2] : ~(word)0,
             d = count > 3 ? words[3] : ~(word)0;
  const u32 ab = b < a, ac = c < a, ad = d < a, bc = c < b, bd = d < b, cd = d < c;
  order[ab + ac + ad] = 0;
  order[1 - ab + bc + bd] = 1;
  order[2 - ac - bc + cd] = 2;
  order[3 - ad - bd - cd] = 3;
}

// A word's rank is the number of lesser words, and of equal ones before it.
FUNCTION void order_by_ranks(__local const word* words, u32 count, __local u16* order) {
  const truth_vector places = (truth_vector)(0, 1, 2, 3, 4, 5, 6, 7);
  ROLLED for (u32 first = 0; first < count; first += VECTOR_WORDS) {
    const word_vector mine = vector_at(words + first);
    const u32 end = min(first + VECTOR_WORDS, count);
    truth_vector rank = count - end, ahead = places;
    u32 j = 0;
    for (; j < first; ++j) rank -= words[j] <= mine;
    ROLLED for (; j < end; ++j, ahead -= 1) rank -= (words[j] < mine) | ((words[j] == mine) & (ahead > 0));
    for (; j < count; ++j) rank += words[j] >= mine;

    // The places past the last word get the ranks past the last.
    rank = select(rank, places + (int)first, places + (int)first >= (int)count);
    const u16 at = (u16)first;
    order[rank.s0] = at;
    order[rank.s1] = at + 1;
    order[rank.s2] = at + 2;
    order[rank.s3] = at + 3;
    order[rank.s4] = at + 4;
    order[rank.s5] = at + 5;
    order[rank.s6] = at + 6;
    order[rank.s7] = at + 7;
  }
}

// The 32 bits that a radix sort looks at.
typedef struct {
  word least;
  u32 shift;
} bit_window;

FUNCTION u32 bits_in_window(bit_window window, word whole) {
  return (u32)((whole - window.least) >> window.shift);
}

// Sorts a list of positions by their words' bits in the window, a byte at a time from the lowest. Bytes that
// all words share take no pass. Returns whichever of the two lists then holds the result.
FUNCTION __local u16* order_by_digits(__local const word* words, bit_window window, u32 count,
                                      __local u16* from, __local u16* to, __local u32* counters) {
  for (u32 i = 0; i < ORDERING_COUNTERS; ++i) counters[i] = 0;
  for (u32 i = 0; i < count; ++i) {
    const u32 bits = bits_in_window(window, words[from[i]]);
    IN_LINE for (int pass = 0; pass < 4; ++pass)++ counters[4 * (size_t)(u8)(bits >> 8 * pass) + pass];
  }
  const u32 some = bits_in_window(window, words[from[0]]);
  u32 passes = 0;
  for (u32 pass = 0; pass < 4; ++pass)
    passes |= (u32)(counters[4 * (some >> 8 * pass & 255) + pass] != count) << pass;

  uint4 before = 0;
  for (u32 digit = 0; digit < DIGIT_VALUES; ++digit) {
    const uint4 counted = ((__local uint4*)counters)[digit];
    ((__local uint4*)counters)[digit] = before;
    before += counted;
  }

  ROLLED for (; passes != 0; passes /= 2, ++counters, window.shift += 8) {
    if (passes % 2 == 0) continue;
    for (u32 i = 0; i < count; ++i) {
      const u16 position = from[i];
      to[counters[4 * (size_t)(u8)bits_in_window(window, words[position])]++] = position;
    }
    __local u16* const read = from;
    from = to;
    to = read;
  }
  return from;
}

FUNCTION void order_by_insertion(__local const word* words, u32 count, __local u16* order) {
  ROLLED for (u32 i = 1; i < count; ++i) {
    const u16 position = order[i];
    u32 place = i;
    ROLLED for (; place > 0 && words[position] < words[order[place - 1]]; --place) {
      order[place] = order[place - 1];
    }
    order[place] = position;
  }
}

// Finishes an order that is right by the bits in the window, which has at most 32 bits below it.
FUNCTION void order_below_window(ordering_room room, bit_window window, u32 count, __local u16* order,
                                 __local u16* spare) {
  const bit_window below = {window.least, 0};
  ROLLED for (u32 descent = 1; descent < count; ++descent) {
    if (room.words[order[descent]] >= room.words[order[descent - 1]]) continue;
    const u32 bits = bits_in_window(window, room.words[order[descent]]);
    u32 first = descent - 1, end = descent + 1;
    while (first > 0 && bits_in_window(window, room.words[order[first - 1]]) == bits) --first;
    while (end < count && bits_in_window(window, room.words[order[end]]) == bits) ++end;
    if (end - first <= MOST_INSERTED) {
      order_by_insertion(room.words, end - first, order + first);
    } else if (order_by_digits(room.words, below, end - first, order + first, spare, room.counters) ==
               spare) {
      ROLLED for (u32 i = first; i < end; ++i) order[i] = spare[i - first];
    }
    descent = end;
  }
}

// Returns the order of the room's first words, or null, which says that they are in order as they are.
FUNCTION __local const u16* order_words(ordering_room room, u32 count) {
  if (count <= MOST_PAIRED) {
    order_by_pairs(room.words, count, room.order);
    return room.order;
  }
  word_survey found = {0, 0, 0, 0};
  if (count >= LEAST_SURVEYED) {
    found = survey_words(room.words, count);
    if (found.descents == 0) return 0;
  }
  if (found.descents == count - 1) {
    ROLLED for (u32 i = 0; i < count; ++i) room.order[i] = (u16)(count - 1 - i);
    return room.order;
  }
  if (count <= MOST_RANKED) {
    order_by_ranks(room.words, count, room.order);
    return room.order;
  }

  // The window starts at the lowest bit that varies, unless it would then miss the highest.
  const u32 word_bits = 8 * sizeof(word);
  const u32 lowest = word_bits - 1 - (u32)clz(found.varying & (0 - found.varying));
  const u32 end = word_bits - (u32)clz(found.greatest - found.least);
  const bit_window window = {found.least, max(lowest + 32, end) - 32};
  ROLLED for (u32 i = 0; i < count; ++i) room.order[i] = (u16)i;
  __local u16* order = order_by_digits(room.words, window, count, room.order, room.spare, room.counters);
  if (KEY_BYTES == 8 && window.shift > lowest)
    order_below_window(room, window, count, order, order == room.order ? room.spare : room.order);
  return order;
}
