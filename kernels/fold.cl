// The engine of every reduction: a block boils its part of each lane down to one summary, in a fixed order.
//
// The file that includes this one first defines ITEM_BYTES, SPAN and ACCESSES, and
//
//   item     what one access loads:             item load_item(address)
//   tally    what a thread keeps of a column:   void take(tally*, items, int j, u32 live, bool first)
//                                               summary summary_of(tally, u32 count)
//   summary  what threads and blocks exchange:  summary merged(summary, summary)
//                                               void write_summary(arguments, destination, i64 at, summary)
//
// `take` adds element j of the first `live` items; the others are zeros.

#include "fold.h"
#include "shares.cl"

enum { WAITS_ITSELF };

FUNCTION void run(const fold_arguments* a, __local u32* spare, __local summary* shared,
                  __global const u8* source, __global u8* destination) {
  const sharing* s = &a->shares;
  const share mine = share_of(s, block_index());
  wait_for_previous_launch();

  // Each thread tallies its share, a column of the spans at a time.
  tally tallies[SPAN] = {{0}};
  i64 at = mine.first.of[0];
  ROLLED for (u32 done = 0; done < mine.count; done += ACCESSES) {
    item items[ACCESSES] = {{0}};
    UNROLL for (int i = 0; i < ACCESSES; ++i, at += mine.step.of[0]) {
      if (i < mine.count - done) items[i] = load_item(source + at * ITEM_BYTES);
    }
    UNROLL for (int j = 0; j < SPAN; ++j) take(&tallies[j], items, j, mine.count - done, done == 0);
  }

  // Shared memory gets a row for each phase and a column for each lane.
  const u32 columns = lanes_in_slot(s) << s->slots_log2;
  __local summary* const cell = shared + mine.phase * columns + mine.slot;
  summary found[SPAN];
  UNROLL for (int j = 0; j < SPAN; ++j) found[j] = summary_of(tallies[j], mine.count);
  if (s->across) {
    UNROLL for (int j = 0; j < SPAN; ++j) cell[j << s->slots_log2] = found[j];
  } else {
    // The array serves as a queue, from which two leave and one joins: a balanced tree.
    UNROLL for (int j = 0; j + 1 < SPAN; ++j) {
      found[j] = merged(found[2 * j % SPAN], found[(2 * j + 1) % SPAN]);
    }
    *cell = found[(2 * SPAN - 2) % SPAN];
  }
  block_barrier();

  // The upper half of the rows merges into the lower, until one is left.
  ROLLED for (u32 half_cells = columns << s->phases_log2 >> 1; half_cells >= columns; half_cells >>= 1) {
    ROLLED for (u32 c = thread_index(); c < half_cells; c += block_threads()) {
      shared[c] = merged(shared[c], shared[c + half_cells]);
    }
    block_barrier();
  }

  ROLLED for (u32 c = thread_index(); c < columns && mine.block_lane + c < s->lanes; c += block_threads()) {
    const u32 column = s->across ? (c % SPAN << s->slots_log2) + c / SPAN : c;
    const i64 to = locate_lane(&s->shape, mine.block_lane + c).of[1] + mine.part * a->part_stride;
    write_summary(a, destination, to, shared[column]);
  }
}
