// The sums of short lanes of integers or bools, in 64 bits that wrap. INTEGER_KIND says how an element
// widens.

#pragma parameters LANES BYTES INTEGER_KIND

#include "kernels/base/integer_kinds.h"
#include "kernels/base/packs.cl"

typedef u64 number;

FUNCTION number term_of(pack element) { return widened_integer(bits_in(element), BYTES, INTEGER_KIND); }

FUNCTION void write_total(__global u8* destination, i64 at, number total) {
  ((__global u64*)destination)[at] = total;
}

#include "kernels/reduce/short_sum.cl"

FUNCTION void run(const short_sum_arguments* a, short_sum_buffers buffers, __local u32* exchange,
                  __local u32* shared) {
  sum_short_lanes(a, buffers);
}
