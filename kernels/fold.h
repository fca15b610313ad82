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
  u64 epsilon;      // WRITE_STANDARD: the bits of a `real`
  u32 writes;
  u32 unused;
} fold_arguments;

END_SHARED_TYPES
