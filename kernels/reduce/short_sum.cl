// The sums of short lanes. A thread takes LANES whole lanes, so threads exchange nothing.
//
//   number  what terms are added up in:  number term_of(pack element)
//                                        void write_total(destination, i64 at, number)
//
// The term of an element whose bits are all 0 must be 0.

#pragma parameters LANES BYTES number term_of write_total

#include "kernels/base/packs.cl"
#include "kernels/reduce/short_sum.h"
#pragma instantiate "kernels/base/short_layout.cl" with OPERANDS = 2, INDICES = LANES

enum { BATCH = SHORT_SUM_LOADS / LANES };

typedef struct {
  __global const u8* source;
  __global u8* destination;
} short_sum_buffers;

// The array serves as a queue, from which two leave and one joins: a balanced tree.
FUNCTION number sum_of_batch(const pack* loaded) {
  number terms[BATCH];
  UNROLL for (int t = 0; t < BATCH; ++t) terms[t] = term_of(loaded[t]);
  UNROLL for (int t = 0; t + 1 < BATCH; ++t) terms[t] = terms[2 * t % BATCH] + terms[(2 * t + 1) % BATCH];
  return terms[BATCH - 2];
}

FUNCTION void sum_short_lanes(const short_sum_arguments* a, short_sum_buffers buffers) {
  // Beyond the last lane, a thread reads that one again.
  const u32 first = block_index() * LANES * block_threads() + thread_index();
  u32 lane[LANES];
  UNROLL for (int i = 0; i < LANES; ++i) lane[i] = min(first + i * block_threads(), a->lanes - 1);
  short_offsets at[LANES];
  locate_all(a->axis, 1, a->rank, lane, at, LANES);

  const u32 length = a->axis[0].extent, stride = a->axis[0].stride[0];
  number totals[LANES] = {0};
  ROLLED for (u32 done = 0; done < length; done += BATCH) {
    pack loaded[LANES][BATCH];
    UNROLL for (int t = 0; t < BATCH; ++t) {
      UNROLL for (int i = 0; i < LANES; ++i) {
        const i32 offset = (i32)(at[i].of[0] + (done + t) * stride);
        loaded[i][t] = pack_of(0);
        if (done + t < length) loaded[i][t] = load_pack(buffers.source + (i64)offset * BYTES, BYTES);
      }
    }
    UNROLL for (int i = 0; i < LANES; ++i) totals[i] += sum_of_batch(loaded[i]);
  }

  UNROLL for (int i = 0; i < LANES; ++i) {
    if (first + i * block_threads() < a->lanes) write_total(buffers.destination, (i32)at[i].of[1], totals[i]);
  }
}
