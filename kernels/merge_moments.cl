// A later pass of a mean and a variance. Parameters: WIDE, which is 0, and those of reals.cl.

#include "moments.cl"

typedef fold_arguments merge_moments_arguments;
enum { ITEM_BYTES = sizeof(summary), SPAN = 1, ACCESSES = LANESORT_SHARE_ACCESSES(ITEM_BYTES, WIDE) };

typedef summary item;
typedef summary tally;

FUNCTION item load_item(__global const u8* from) { return *(__global const summary*)from; }

FUNCTION void take(tally* kept, const item* items, const int j, u32 live, bool first) {
  UNROLL for (int i = 0; i < ACCESSES; i += 2) { *kept = merged(*kept, merged(items[i], items[i + 1])); }
}

FUNCTION summary summary_of(tally kept, u32 count) { return kept; }

#include "fold.cl"
