// The sums of short lanes of floats.

#pragma parameters LANES BYTES BFLOAT

#include "kernels/base/reals.cl"

typedef real number;

FUNCTION number term_of(pack element) { return widened(element); }

FUNCTION void write_total(__global u8* destination, i64 at, number total) {
  store_pack(destination + at * BYTES, rounded(total), BYTES);
}

#include "kernels/reduce/short_sum.cl"

FUNCTION void run(const short_sum_arguments* a, short_sum_buffers buffers, __local u32* exchange,
                  __local u32* shared) {
  sum_short_lanes(a, buffers);
}
