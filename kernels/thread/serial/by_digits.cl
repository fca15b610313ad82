// The order of any words, by a radix sort of their positions.

#pragma parameters KEY_BYTES

#pragma instantiate "kernels/thread/serial/words.cl" with SPACE = __local

enum { MOST_INSERTED = 24 };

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
FUNCTION void order_below_window(__local const word* words, bit_window window, u32 count, __local u16* order,
                                 __local u16* spare, __local u32* counters) {
  const bit_window below = {window.least, 0};
  ROLLED for (u32 descent = 1; descent < count; ++descent) {
    if (words[order[descent]] >= words[order[descent - 1]]) continue;
    const u32 bits = bits_in_window(window, words[order[descent]]);
    u32 first = descent - 1, end = descent + 1;
    while (first > 0 && bits_in_window(window, words[order[first - 1]]) == bits) --first;
    while (end < count && bits_in_window(window, words[order[end]]) == bits) ++end;
    if (end - first <= MOST_INSERTED) {
      order_by_insertion(words, end - first, order + first);
    } else if (order_by_digits(words, below, end - first, order + first, spare, counters) == spare) {
      ROLLED for (u32 i = first; i < end; ++i) order[i] = spare[i - first];
    }
    descent = end;
  }
}

// Returns whichever of the two lists holds the order. The window starts at the lowest bit that varies, unless
// it would then miss the highest.
LARGE_FUNCTION __local const u16* order_by_all_digits(__local const word* words, word_survey found, u32 count,
                                                      __local u16* list, __local u16* spare,
                                                      __local u32* counters) {
  const u32 word_bits = 8 * sizeof(word);
  const u32 lowest = word_bits - 1 - (u32)clz(found.varying & (0 - found.varying));
  const u32 end = word_bits - (u32)clz(found.greatest - found.least);
  const bit_window window = {found.least, max(lowest + 32, end) - 32};
  ROLLED for (u32 i = 0; i < count; ++i) list[i] = (u16)i;
  __local u16* order = order_by_digits(words, window, count, list, spare, counters);
  if (KEY_BYTES == 8 && window.shift > lowest)
    order_below_window(words, window, count, order, order == list ? spare : list, counters);
  return order;
}
