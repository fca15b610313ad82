#pragma once

#include "shares.h"

BEGIN_SHARED_TYPES

// What a pass writes.
enum {
  WRITE_SUMMARY,  // as it is, for another pass
  WRITE_HALF,     // a sum, rounded
  WRITE_BFLOAT16,
  WRITE_STANDARD,  // moments, ready for normalize.cl
};

typedef struct {
  sharing shares;   // operands: the source, the destination
  i64 part_stride;  // in the destination
  // WRITE_STANDARD: epsilon is a `real` with these bits, which is 0 or from 1 to 2, times 2^epsilon_exponent
  u64 epsilon_fraction;
  i32 epsilon_exponent;
  u32 writes;
} fold_arguments;

END_SHARED_TYPES
