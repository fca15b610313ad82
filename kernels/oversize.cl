#pragma once

// One block merge sorts a bucket in global memory. It is slow, and serves the rare bucket that exceeds a
// tile. Without STABLE the bucket holds words; with it, keys.

#include "block.cl"
#include "spans.cl"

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
    WITH_WIDTH(to.payload_bytes,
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

// Spoils `runs` and `other`.
FUNCTION void sort_oversize(const key_order* order, span runs, span other, span out, u64 count,
                            __local u32* spare) {
  // Most such buckets hold one frequent key, and need only be moved.
  bool unsorted = false;
  for (u64 i = thread_index() + 1; i < count; i += block_threads()) {
    unsorted |= run_word(order, runs, i) < run_word(order, runs, i - 1);
  }
  u64 width = block_any(unsorted, spare) ? 1 : (u64)1 << 62;

  // In each pass a thread writes the same stretch of places, whichever pairs of runs those belong to.
  const u64 stretch = (count + block_threads() - 1) / block_threads();
  const u64 stop = min((thread_index() + 1) * stretch, count);
  bool last_pass;
  do {
    last_pass = 2 * width >= count;
    if (last_pass) other = out;
    ROLLED for (u64 place = thread_index() * stretch; place < stop;) {
      const u64 first = place & ~(2 * width - 1);
      const u64 end = min(first + 2 * width, count);
      merge_stretch(order, runs, other, first, min(first + width, count), end, place, min(end, stop),
                    last_pass);
      place = end;
    }
    block_barrier_global();
    const span merged = other;
    other = runs;
    runs = merged;
    width *= 2;
  } while (!last_pass);
}
