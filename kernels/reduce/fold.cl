// The engine of every reduction: a block boils its part of each lane down to one summary, in a fixed order.
//
//   fold_input  what one access loads:             fold_input load_input(address)
//   tally       what a thread keeps of a column:   void take(tally*, inputs, int j, u32 live, bool first)
//                                                  summary summary_of(tally, u32 count)
//   summary     what threads and blocks exchange:  summary merged(summary, summary)
//                                                  void write_summary(arguments, to, i64 at, summary)
//
// `take` adds element j of the first `live` of ACCESSES inputs; the others are zeros. The engine waits for
// the previous launch itself, so its kernels declare WAITS_ITSELF.

#pragma parameters INPUT_BYTES VECTOR_LENGTH ACCESSES fold_input tally summary
#pragma parameters load_input take summary_of merged write_summary

#include "kernels/reduce/fold.h"
#include "kernels/reduce/work_split.cl"

typedef struct {
  __global const u8* source;
  __global u8* destination;
} fold_buffers;

FUNCTION void fold_lanes(const fold_arguments* a, fold_buffers buffers, __local summary* shared) {
  const work_split* s = &a->split;
  const thread_work mine = work_of_thread(s, block_index());
  wait_for_previous_launch();

  // Each thread tallies its accesses, a column of the vectors at a time.
  tally tallies[VECTOR_LENGTH] = {{0}};
  i64 at = mine.first.of[0];
  ROLLED for (u32 done = 0; done < mine.count; done += ACCESSES) {
    fold_input inputs[ACCESSES] = {{0}};
    UNROLL for (int i = 0; i < ACCESSES; ++i, at += mine.step.of[0]) {
      if (i < mine.count - done) inputs[i] = load_input(buffers.source + at * INPUT_BYTES);
    }
    UNROLL for (int j = 0; j < VECTOR_LENGTH; ++j) take(&tallies[j], inputs, j, mine.count - done, done == 0);
  }

  // Shared memory gets a row for each phase and a column for each lane.
  const u32 columns = lanes_in_slot(s) << s->slots_log2;
  __local summary* const cell = shared + mine.phase * columns + mine.slot;
  summary found[VECTOR_LENGTH];
  UNROLL for (int j = 0; j < VECTOR_LENGTH; ++j) found[j] = summary_of(tallies[j], mine.count);
  if (s->across) {
    UNROLL for (int j = 0; j < VECTOR_LENGTH; ++j) cell[j << s->slots_log2] = found[j];
  } else {
    // The array serves as a queue, from which two leave and one joins: a balanced tree.
    UNROLL for (int j = 0; j + 1 < VECTOR_LENGTH; ++j) {
      found[j] = merged(found[2 * j % VECTOR_LENGTH], found[(2 * j + 1) % VECTOR_LENGTH]);
    }
    *cell = found[(2 * VECTOR_LENGTH - 2) % VECTOR_LENGTH];
  }
  block_barrier();

  // The upper half of the rows merges into the lower, until one is left.
  ROLLED for (u32 half_cells = columns << s->phases_log2 >> 1; half_cells >= columns; half_cells >>= 1) {
    ROLLED for (u32 c = thread_index(); c < half_cells; c += block_threads()) {
      shared[c] = merged(shared[c], shared[c + half_cells]);
    }
    block_barrier();
  }

  // Write each lane's summary.
  ROLLED for (u32 c = thread_index(); c < columns && mine.block_lane + c < s->lanes; c += block_threads()) {
    const u32 column = s->across ? (c % VECTOR_LENGTH << s->slots_log2) + c / VECTOR_LENGTH : c;
    const i64 to = locate_lane(&s->shape, mine.block_lane + c).of[1] + mine.part * a->part_stride;
    write_summary(a, buffers.destination, to, shared[column]);
  }
}
