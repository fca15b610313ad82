// A later pass of a mean and a variance. It is never WIDE.

#pragma parameters WIDE BYTES BFLOAT

#include "kernels/reduce/moments.cl"

enum {
  INPUT_BYTES = sizeof(summary),
  VECTOR_LENGTH = 1,
  ACCESSES = LANESORT_SPLIT_ACCESSES(INPUT_BYTES, WIDE)
};

typedef summary fold_input;
typedef summary tally;

FUNCTION fold_input load_input(__global const u8* from, const int how, bool is_live) {
  return *(__global const summary*)from;
}

FUNCTION void take(tally* kept, const fold_input* inputs, const int j, u32 live, bool first) {
  UNROLL for (int i = 0; i < ACCESSES; i += 2) { *kept = merged(*kept, merged(inputs[i], inputs[i + 1])); }
}

FUNCTION summary summary_of(tally kept, u32 count) { return kept; }

#include "kernels/reduce/fold.cl"

enum { WAITS_ITSELF };

FUNCTION void run(const fold_arguments* a, fold_buffers buffers, __local u32* exchange,
                  __local summary* shared) {
  fold_lanes(a, buffers, shared);
}
