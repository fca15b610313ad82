#pragma once

// Offsets cut keys into segments. Each is clamped to the range from 0 to the number of keys, and an offset
// below an earlier one counts as the largest earlier one, so segments never overlap.
//
// The kernels that read them take a batch of neighbouring segments to a block. Offsets seldom descend, so
// `find_descents` first looks for a descent. Only then does `offset_floors` work out each batch's floor: the
// largest offset before it.

#include "kernels/base/integers.h"

BEGIN_COMMON

typedef struct {
  u64 segments;
  u64 keys;
  i64 stride;
  u32 bytes;
  u32 batch;  // in segments
} offset_list;

typedef struct {
  offset_list list;
  u32 searches;  // the blocks of find_descents; with none, this kernel searches the offsets itself
  u32 counters;  // how many to clear. The counter after them says whether any offset descends
} offset_floors_arguments;

END_COMMON
