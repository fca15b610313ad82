#pragma once

// A serial kernel has blocks of one thread and no barrier, which is how a CPU's core works best. Only OpenCL
// compiles the files in folders named `serial`, so they may use its vectors.
//
// Such a thread sorts words by finding their order: the list of their positions, from the least word to the
// greatest. Whatever belongs to the words is then moved just once.

#include "kernels/base/integers.h"

BEGIN_COMMON

enum {
  WORD_VECTOR = 8,         // words in a vector
  WORD_GROUP = 32,         // words that are compared with a limit at once
  SHORT_LANE = 16,         // so few words are ranked sooner than they are seen to be in order
  MOST_ORDERED = 1 << 16,  // a position has 16 bits
  DIGIT_VALUES = 256,
  ORDERING_COUNTERS = 4 * DIGIT_VALUES
};

// Where the arrays start in shared memory, after the words.
typedef struct {
  u32 order, spare, counters, bytes;
} ordering_layout;

// An array of words has room to be read in whole groups, from any word on.
COMMON_FUNCTION u32 padded_count(u32 count) { return (count / WORD_VECTOR + 1) * WORD_VECTOR + WORD_GROUP; }

// A slot is as large as a word, or larger if the kernel has another use for the array of words.
COMMON_FUNCTION ordering_layout lay_out_ordering(u32 count, u32 slot_bytes) {
  ordering_layout at = {0, 0, 0, padded_count(count) * slot_bytes};
  at.order = next_array(&at.bytes, 2 * padded_count(count));
  at.spare = next_array(&at.bytes, 2 * padded_count(count));
  at.counters = next_array(&at.bytes, 4 * ORDERING_COUNTERS);
  return at;
}

END_COMMON
