#pragma once

// One block sorts a bucket in global memory. It is slow, and serves the rare bucket that exceeds a tile.
// Without STABLE the bucket holds words; with it, keys.

#include "block.cl"
#include "spans.cl"
#include "word_range.cl"

FUNCTION word run_word(const key_order* order, span runs, u64 index) {
  const word key = runs.keys[(i64)index * runs.key_stride];
  return STABLE ? word_of(order, key) : key;
}

FUNCTION void move_element(const key_order* order, span from, u64 index, span to, u64 place, bool last_pass) {
  const word key = from.keys[(i64)index * from.key_stride];
  if (to.keys)
    to.keys[(i64)place * to.key_stride] = (key_bits)(!STABLE && last_pass ? key_of(order, key) : key);
  if (!STABLE || !to.payload) return;
  const i64 source = (i64)index * from.payload_stride;
  const i64 at = (i64)place * to.payload_stride;
  if (from.payload_bytes != to.payload_bytes) {
    ((__global u64*)to.payload)[at] = ((__global const u32*)from.payload)[source];
  } else {
    WITH_WIDTH(KNOWN(VALUE_BYTES, to.payload_bytes),
               ((__global element*)to.payload)[at] = ((__global const element*)from.payload)[source]);
  }
}

// Writes the places [place, stop) of the merge of [first, middle) and [middle, end). Ties go to the first
// run.
FUNCTION void merge_stretch(const key_order* order, span from, span to, u64 first, u64 middle, u64 end,
                            u64 place, u64 stop, bool last_pass) {
  const u64 sum = middle + place;  // of the two runs' cursors
  u64 a = place - min(place - first, end - middle);
  for (u64 high = min(place, middle); a < high;) {
    const u64 probe = (a + high) / 2;
    if (run_word(order, from, sum - 1 - probe) < run_word(order, from, probe)) {
      high = probe;
    } else {
      a = probe + 1;
    }
  }
  ROLLED for (u64 b = sum - a; place < stop; ++place) {
    const bool take_second = b < end && (a == middle || run_word(order, from, b) < run_word(order, from, a));
    move_element(order, from, take_second ? b++ : a++, to, place, last_pass);
  }
}

// Moves the keys equal to the least word, then those equal to the next, and so on. Returns false if there are
// too many words for that. A thread reads the places [first, stop).
FUNCTION bool move_by_word(const key_order* order, span from, span out, u64 first, u64 stop,
                           __local u32* spare) {
  enum { FEW_WORDS = 8 };
  word current = 0;
  u32 moved = 0;
  bool done;
  int tried = 0;
  do {
    word_range above = {~(word)0, 0};
    u32 equal = 0;
    for (u64 i = first; i < stop; ++i) {
      const word found = run_word(order, from, i);
      equal += found == current;
      above.low = found > current ? min(above.low, found) : above.low;
      above.high = max(above.high, found);
    }
    block_barrier();
    above = block_range(above, spare);
    u32 place = moved + block_exclusive_sum(equal, spare);
    moved = block_max(place + equal, spare);
    ROLLED for (u64 i = first; equal != 0; ++i) {
      if (run_word(order, from, i) != current) continue;
      move_element(order, from, i, out, place++, true);
      --equal;
    }
    done = current == above.high;
    current = above.low;
  } while (!done & (tried++ < FEW_WORDS));
  return done;
}

// Spoils `runs` and `other`.
FUNCTION void sort_oversize(const key_order* order, span runs, span other, span out, u64 count,
                            __local u32* spare) {
  const u64 stretch = (count + block_threads() - 1) / block_threads();
  const u64 start = thread_index() * stretch;
  const u64 stop = min(start + stretch, count);

  // Most such buckets hold a few frequent keys. Their places are counted in 32 bits.
  const bool countable = count >> 32 == 0;
  const bool done = move_by_word(order, runs, out, start, countable ? stop : 0, spare) && countable;

  // Else merge sort. In each pass a thread writes its stretch of places, whichever pairs of runs those belong
  // to.
  u64 width = 1;
  bool last_pass;
  do {
    block_barrier_global();
    last_pass = done || 2 * width >= count;
    if (last_pass) other = out;
    ROLLED for (u64 place = done ? stop : start; place < stop;) {
      const u64 first = place & ~(2 * width - 1);
      const u64 end = min(first + 2 * width, count);
      merge_stretch(order, runs, other, first, min(first + width, count), end, place, min(end, stop),
                    last_pass);
      place = end;
    }
    const span merged = other;
    other = runs;
    runs = merged;
    width *= 2;
  } while (!last_pass);
}
