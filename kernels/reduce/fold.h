#pragma once

#include "kernels/reduce/work_split.h"

BEGIN_COMMON

// What a pass writes.
enum {
  WRITE_SUMMARY,  // as it is, for another pass
  WRITE_HALF,     // a sum, rounded
  WRITE_BFLOAT16,
  WRITE_STANDARD,  // moments, ready for `normalize`
};

// How an access loads: in one instruction, by `load_vector`, or by `load_unaligned` if that takes its
// elements.
enum { LOAD_ALIGNED, LOAD_USUAL, LOAD_UNALIGNED };

// A `real` with the bits of `fraction`, which is 0 or from 1 to 2, times 2^exponent.
typedef struct {
  u64 fraction;
  i32 exponent;
  u32 unused;
} split_number;

typedef struct {
  work_split split;      // operands: the source, the destination
  i64 part_stride;       // in the destination
  split_number epsilon;  // for WRITE_STANDARD
  u32 writes;
  u32 tail;  // the elements of a lane after its last whole vector, in a sum
} fold_arguments;

END_COMMON
