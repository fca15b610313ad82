#pragma once

// One block merges sorted runs in global memory. It is slow, and serves the rare bucket that exceeds a tile.
// Without STABLE the runs hold words; with it, keys.

#include "spans.cl"

FUNCTION word run_word(const key_order* order, span runs, u64 index) {
  return STABLE ? word_of(order, runs.keys[index]) : runs.keys[index];
}

FUNCTION void move_element(const key_order* order, span from, u64 index, span to, u64 place, bool last_pass) {
  const word key = from.keys[index];
  if (to.keys)
    to.keys[(i64)place * to.key_stride] = (key_bits)(!STABLE && last_pass ? key_of(order, key) : key);
  if (!STABLE || !to.payload) return;
  const i64 at = (i64)place * to.payload_stride;
  if (from.payload_bytes != to.payload_bytes) {
    ((__global u64*)to.payload)[at] = ((__global const u32*)from.payload)[index];
  } else {
    WITH_WIDTH(to.payload_bytes,
               ((__global element*)to.payload)[at] = ((__global const element*)from.payload)[index]);
  }
}

// Merges [first, middle) and [middle, end), each thread a stretch of the result. Ties go to the first run.
FUNCTION void merge_two_runs(const key_order* order, span from, span to, u64 first, u64 middle, u64 end,
                             bool last_pass) {
  const u64 stretch = (end - first + block_threads() - 1) / block_threads();
  const u64 skipped = min(thread_index() * stretch, end - first);
  const u64 sum = first + middle + skipped;  // of the two runs' cursors
  u64 a = first + skipped - min(skipped, end - middle);
  for (u64 high = min(first + skipped, middle); a < high;) {
    const u64 probe = (a + high) / 2;
    if (run_word(order, from, sum - 1 - probe) < run_word(order, from, probe)) {
      high = probe;
    } else {
      a = probe + 1;
    }
  }
  u64 b = sum - a;
  ROLLED for (u64 place = first + skipped; place < min(first + skipped + stretch, end); ++place) {
    const bool take_second = b < end && (a == middle || run_word(order, from, b) < run_word(order, from, a));
    move_element(order, from, take_second ? b++ : a++, to, place, last_pass);
  }
}

// Merges the runs of `width` in `runs`, which is dense, into `out`. `other` is dense and as long; both are
// spoilt.
FUNCTION void merge_runs(const key_order* order, span runs, span other, span out, u64 count, u64 width) {
  for (;; width *= 2) {
    block_barrier_global();
    if (width >= count) break;
    const bool last_pass = 2 * width >= count;
    if (last_pass) other = out;
    ROLLED for (u64 first = 0; first < count; first += 2 * width) {
      merge_two_runs(order, runs, other, first, min(first + width, count), min(first + 2 * width, count),
                     last_pass);
    }
    const span merged = other;
    other = runs;
    runs = merged;
  }
}
