// The general engine of reductions: a block boils its part of each lane down to a summary, in a fixed order.
//
//   fold_input  what one access loads:             fold_input load_input(address, how, is_live)
//   tally       what a thread keeps of a column:   void take(tally*, inputs, int j, u32 live, bool first)
//                                                  summary summary_of(tally, u32 count)
//   summary     what threads and blocks exchange:  summary merged(summary, summary)
//                                                  void write_summary(arguments, to, i64 at, summary)
//
// `is_live` is false only with LOAD_UNALIGNED, and `load_input` then gives zeros. `take` adds element j of
// the first `live` of ACCESSES inputs; the others are zeros. Only a sum, whose summary has at most 8 bytes,
// is given a `tail`, and takes that before the `first` inputs. The engine waits for the previous launch
// itself, so its kernels declare WAITS_ITSELF.

#pragma parameters INPUT_BYTES VECTOR_LENGTH ACCESSES fold_input tally summary
#pragma parameters load_input take summary_of merged write_summary

#include "kernels/base/packs.cl"
#include "kernels/reduce/fold.h"
#include "kernels/reduce/work_split.cl"

typedef struct {
  __global const u8* source;
  __global u8* destination;
} fold_buffers;

#if HAS_SUBGROUPS
typedef union {
  summary value;
  u32 words[sizeof(summary) / sizeof(u32)];
} summary_in_words;

// What another thread of the warp passes.
FUNCTION summary summary_of_thread(summary mine, u32 thread) {
  summary_in_words moved;
  moved.value = mine;
  UNROLL for (u32 i = 0; i < sizeof(summary) / sizeof(u32); ++i) moved.words[i] =
      subgroup_shuffle(moved.words[i], thread);
  return moved.value;
}
#endif

// Loads the first `live` inputs, of which there is at least one, and moves `at` on to the next batch.
FUNCTION void load_inputs(const work_split* s, __global const u8* source, i64* at, i64 step, u32 live,
                          fold_input* inputs) {
  // A thread's vectors are all aligned alike. A branch around each misaligned load would make it wait for the
  // one before, so all are made, and the last one again where there is none. Only a sum has the registers.
  const bool asks_once = VECTOR_LENGTH >= 8 && sizeof(summary) <= sizeof(u64);
  if (asks_once && !is_aligned(source + *at * INPUT_BYTES, 16)) {
    UNROLL for (int i = 0; i < ACCESSES; ++i) {
      inputs[i] = load_input(source + *at * INPUT_BYTES, LOAD_UNALIGNED, i < live);
      if (i + 1 < live) *at += step;
    }
    return;
  }
  UNROLL for (int i = 0; i < ACCESSES; ++i, *at += step) {
    // In a short lane no thread has a whole batch, and all skip the rest together.
    if (i != 0 && i % 4 == 0 && i >= s->busiest) break;
    if (i < live)
      inputs[i] = load_input(source + *at * INPUT_BYTES, asks_once ? LOAD_ALIGNED : LOAD_USUAL, true);
  }
}

FUNCTION void fold_lanes(const fold_arguments* a, fold_buffers buffers, __local summary* shared) {
  const work_split* s = &a->split;
  const thread_work mine = work_of_thread(s, block_index());
  wait_for_previous_launch();

  // A lane's first thread starts with its tail, as the last columns of a vector that ends where the lane
  // does.
  tally tallies[VECTOR_LENGTH] = {{0}};
  if (VECTOR_LENGTH > 1 && sizeof(summary) <= sizeof(u64) && a->tail != 0 && mine.count != 0 &&
      (mine.part | mine.phase) == 0) {
    fold_input inputs[ACCESSES] = {{0}};
    const i64 last = mine.first.of[0] + (i64)(s->length - 1) * VECTOR_LENGTH + a->tail;
    inputs[0] = load_input(buffers.source + last * INPUT_BYTES, LOAD_UNALIGNED, true);
    UNROLL for (int j = 0; j < VECTOR_LENGTH; ++j) {
      if (j + a->tail >= VECTOR_LENGTH) take(&tallies[j], inputs, j, 1, false);
    }
  }

  // Each thread tallies its accesses, a column of the vectors at a time.
  i64 at = mine.first.of[0];
  ROLLED for (u32 done = 0; done < mine.count; done += ACCESSES) {
    fold_input inputs[ACCESSES] = {{0}};
    const u32 live = mine.count - done;
    load_inputs(s, buffers.source, &at, mine.step.of[0], live, inputs);
    UNROLL for (int j = 0; j < VECTOR_LENGTH; ++j) take(&tallies[j], inputs, j, live, done == 0);
  }

  // Unless its columns are lanes of their own, a thread merges them. The array serves as a queue, from which
  // two leave and one joins: a balanced tree.
  summary found[VECTOR_LENGTH];
  UNROLL for (int j = 0; j < VECTOR_LENGTH; ++j) found[j] = summary_of(tallies[j], mine.count);
  const bool one_lane = lanes_in_slot(s) == 1;
  if (one_lane) {
    UNROLL for (int j = 0; j + 1 < VECTOR_LENGTH; ++j) {
      found[j] = merged(found[2 * j % VECTOR_LENGTH], found[(2 * j + 1) % VECTOR_LENGTH]);
    }
    found[0] = found[(2 * VECTOR_LENGTH - 2) % VECTOR_LENGTH];
  }

  // Phases of one warp merge by shuffles, where those are cheap. If that leaves one, the lane is done.
  u32 shuffled_log2 = 0;
#if HAS_SUBGROUPS
  if (one_lane && sizeof(summary) <= sizeof(u64)) {
    u32 distance = s->across ? 1u << s->slots_log2 : 1;
    ROLLED for (; distance < WARP && shuffled_log2 < s->phases_log2; distance *= 2, ++shuffled_log2) {
      found[0] = merged(found[0], summary_of_thread(found[0], thread_index() ^ distance));
    }
    if (shuffled_log2 == s->phases_log2) {
      if (mine.phase == 0 && mine.block_lane + mine.slot < s->lanes)
        write_summary(a, buffers.destination,
                      locate_lane(&s->shape, mine.block_lane + mine.slot).of[1] + mine.part * a->part_stride,
                      found[0]);
      return;
    }
  }
#endif

  // Shared memory gets a row for each phase that is left, and a column for each lane.
  const u32 columns = lanes_in_slot(s) << s->slots_log2;
  const u32 row = mine.phase >> shuffled_log2;
  __local summary* const cell = shared + row * columns + mine.slot;
  if (!one_lane) {
    UNROLL for (int j = 0; j < VECTOR_LENGTH; ++j) cell[j << s->slots_log2] = found[j];
  } else if (row << shuffled_log2 == mine.phase) {
    *cell = found[0];
  }
  block_barrier();

  // The upper half of the rows merges into the lower, until one is left.
  ROLLED for (u32 half_cells = columns << (s->phases_log2 - shuffled_log2) >> 1; half_cells >= columns;
              half_cells >>= 1) {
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
