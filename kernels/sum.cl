// One pass of a sum. Parameters: WIDE, and those of reals.cl.

#include "fold.h"
#include "reals.cl"

typedef fold_arguments sum_arguments;
enum {
  ITEM_BYTES = BYTES,
  SPAN = LANESORT_SHARE_SPAN(BYTES, WIDE),
  ACCESSES = LANESORT_SHARE_ACCESSES(BYTES, WIDE)
};

typedef pack item;
typedef real summary;
typedef struct {
  real total;
} tally;

FUNCTION item load_item(__global const u8* from) { return load_span(from, 1, BYTES, SPAN); }

// A tree over the items, as in fold.cl, so that the running total has few terms.
FUNCTION void take(tally* kept, const item* items, const int j, u32 live, bool first) {
  real terms[ACCESSES];
  UNROLL for (int i = 0; i < ACCESSES; ++i) terms[i] = widened(element_at(items[i], j, BYTES, SPAN));
  UNROLL for (int i = 0; i + 1 < ACCESSES; ++i) {
    terms[i] = terms[2 * i % ACCESSES] + terms[(2 * i + 1) % ACCESSES];
  }
  kept->total += terms[ACCESSES - 2];
}

FUNCTION summary summary_of(tally kept, u32 count) { return kept.total; }
FUNCTION summary merged(summary a, summary b) { return a + b; }

FUNCTION void write_summary(const fold_arguments* a, __global u8* destination, i64 at, summary total) {
  if (a->writes == WRITE_SUMMARY) {
    ((__global real*)destination)[at] = total;
  } else {
    ((__global u16*)destination)[at] =
        a->writes == WRITE_HALF ? to_half((float)total) : to_bfloat16((float)total);
  }
}

#include "fold.cl"
