// Chooses the bits by which a round of `order_by` sorts; see order_by.h.

#include "kernels/table/order_by/order_by.h"

// A round takes as many of the string's bits as fit below the numbers of its runs.
FUNCTION sort_round make_round(u32 rows, u32 runs, u32 first_bit, u32 string_bits) {
  const u32 run_bits = runs > 1 ? 32 - clz(runs - 1) : 0;
  const sort_round made = {(i32)rows, runs, first_bit, min(first_bit + 64 - run_bits, string_bits)};
  return made;
}
