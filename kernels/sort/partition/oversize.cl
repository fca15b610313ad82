// One block sorts a bucket in global memory. It is slow, and serves the rare bucket that exceeds a tile.
// Without positions the bucket holds words; with them, keys.

#pragma parameters KEY_BYTES WITH_POSITIONS

#include "kernels/block/word_range.cl"
#include "kernels/order/records.cl"

#pragma instantiate "kernels/block/scan.cl" as u32 with NUMBER = u32

FUNCTION word run_word(const key_order* order, records runs, u64 index) {
  const word key = runs.keys[(i64)index * runs.key_stride];
  return WITH_POSITIONS ? word_of(order, key) : key;
}

FUNCTION void move_element(const key_order* order, records from, u64 index, records to, u64 place,
                           bool last_pass) {
  const word key = from.keys[(i64)index * from.key_stride];
  if (to.keys)
    to.keys[(i64)place * to.key_stride] = (key_bits)(!WITH_POSITIONS && last_pass ? key_of(order, key) : key);
  if (!WITH_POSITIONS || !to.payload) return;
  const i64 source = (i64)index * from.payload_stride;
  const i64 at = (i64)place * to.payload_stride;
  if (from.payload_bytes != to.payload_bytes) {
    ((__global u64*)to.payload)[at] = ((__global const u32*)from.payload)[source];
  } else {
    WITH_WIDTH(SPECIALIZED(VALUE_BYTES, to.payload_bytes),
               ((__global element*)to.payload)[at] = ((__global const element*)from.payload)[source]);
  }
}

typedef struct {
  const key_order* order;
  records from;
  u64 last;
} oversize_runs;

FUNCTION word oversize_word(oversize_runs runs, u64 index) {
  return run_word(runs.order, runs.from, min(index, runs.last));
}

#pragma instantiate "kernels/thread/merge.cl" as oversize with INDEX = u64, ELEMENT = word,                \
                                                               RUNS = oversize_runs, READ = oversize_word, \
                                                               LESS = word_less, CHOOSE = choose_word

// Writes the places [place, stop) of the merge of [first, middle) and [middle, end).
FUNCTION void merge_stretch(const key_order* order, records from, records to, u64 first, u64 middle, u64 end,
                            u64 place, u64 stop, bool last_pass) {
  const oversize_runs runs = {order, from, end - 1};
  merge_cursor_oversize at = start_merge_oversize(runs, first, middle, end, place - first);
  ROLLED for (word taken; place < stop; ++place) {
    move_element(order, from, merge_next_oversize(runs, &at, middle, end, &taken), to, place, last_pass);
  }
}

// Moves the keys equal to the least word, then those equal to the next, and so on. Returns false if there are
// too many words for that. A thread reads the places [first, stop).
FUNCTION bool move_by_word(const key_order* order, records from, records out, u64 first, u64 stop,
                           __local u32* exchange) {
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
    above = block_range(above, exchange);
    u32 place = moved + block_exclusive_sum_u32(equal, exchange);
    moved += block_sum_u32(equal, exchange);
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
FUNCTION void sort_oversize(const key_order* order, records runs, records other, records out, u64 count,
                            __local u32* exchange) {
  const u64 stretch = (count + block_threads() - 1) / block_threads();
  const u64 start = thread_index() * stretch;
  const u64 stop = min(start + stretch, count);

  // Most such buckets hold a few frequent keys. Their places are counted in 32 bits.
  const bool countable = count >> 32 == 0;
  const bool done = move_by_word(order, runs, out, start, countable ? stop : 0, exchange) && countable;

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
    const records merged = other;
    other = runs;
    runs = merged;
    width *= 2;
  } while (!last_pass);
}
