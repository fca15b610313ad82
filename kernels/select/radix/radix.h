#pragma once

// The radix select takes any k. For each digit, from the top, top_k_count and top_k_choose narrow down the
// k-th word. top_k_collect then gathers the first k, a sort may order them, and top_k_emit writes the
// outputs.

#include "kernels/select/top_k.h"

BEGIN_COMMON

enum { SELECT_DIGIT_BITS = 8, SELECT_DIGITS = 1 << SELECT_DIGIT_BITS, COLLECTED_PER_THREAD = 8 };

// How far the radix select of a lane has come.
typedef struct {
  u64 prefix;  // the digits of the k-th word that are known, and zeros below them
  u64 wanted;  // how many of the words with that prefix belong to the result
  u64 filled;  // the slots that keys fill: k, unless fewer keys count
} select_progress;

// How many words of a chunk lie below the prefix, and how many have it.
typedef struct {
  u32 below;
  u32 equal;
} chunk_tally;

typedef struct {
  selection select;
  u64 lanes;
  u32 chunks;
  u32 chunk_length;
  u32 shift;           // of the digit at hand
  u32 position_bytes;  // in scratch
} top_k_radix_arguments;

END_COMMON
