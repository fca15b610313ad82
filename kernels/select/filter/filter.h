#pragma once

// The filter selects any k that fits the chip in one pass over the keys. Where a lane is split into chunks, a
// second round selects from the chunks' results: top_k_merge, or the filter again.

#include "kernels/select/top_k.h"

BEGIN_COMMON

// A sample takes this many neighbouring keys from each of the equal strata of a chunk.
enum { SAMPLE_RUN = 8 };

// The sieve reads this many bytes in one load. It may keep up to a load's keys more than its bound admits.
enum { SIEVE_LOAD_BYTES = 16 };

// A block has room for at most this many candidates a thread, which is what its merge sort takes.
#define LANESORT_CANDIDATE_WINDOW(key_bytes) ((key_bytes) == 8 ? 11 : 19)

// A thread of top_k_filter owns this many counters.
enum { COUNTERS_PER_THREAD = 4 };

// Asks for a bound that admits from `least` to `most` keys of a sample of one key in 2^step_shift. With
// `groups`, the bound is one of the leaders of that many groups of samples, and may admit more.
typedef struct {
  u16 step_shift;
  u16 groups;
  u16 least;
  u16 most;
} bound_request;

// What the threads of a top_k_filter block tell each other, at the start of its shared memory.
typedef struct {
  i64 lane[MAX_OPERANDS];  // its offsets
  i64 first_key;           // the offset of the chunk
  i64 first_valid;         // and of its mask
  u64 bound_word;
  u32 bound_position;
  u32 chunk_length;
  u32 chunk_index;
  u32 digit;
  u32 before_digit;
  u32 through_digit;
  u32 candidates;
  u32 unused[3];
} filter_notes;

// Where the arrays after the notes start.
typedef struct {
  u32 counters, candidates, coarse_ends, by_bin, bytes;
} filter_layout;

COMMON_FUNCTION u32 candidate_bytes(u32 key_bytes) { return key_bytes == 8 ? 12 : 8; }

// There is room for `capacity` candidates, and for the window of padding that their merge sort needs.
// `by_bin` holds the 16-bit numbers of the first `listed` of them in the order of their bins.
COMMON_FUNCTION filter_layout lay_out_filter(u32 threads, u32 key_bytes, u32 capacity, u32 listed) {
  filter_layout at = {0, 0, 0, 0, sizeof(filter_notes)};
  at.counters = next_array(&at.bytes, 4 * COUNTERS_PER_THREAD * threads);
  at.candidates =
      next_array(&at.bytes, (capacity + LANESORT_CANDIDATE_WINDOW(key_bytes)) * candidate_bytes(key_bytes));
  at.coarse_ends = next_array(&at.bytes, 2 * COUNTERS_PER_THREAD * threads);
  at.by_bin = next_array(&at.bytes, 2 * listed);
  return at;
}

// How a block goes about a chunk.
typedef struct {
  bound_request first_try;
  u16 capacity;  // of the candidate buffer
  // The most candidates in one bin that are still ranked by comparing all pairs. Up to a quarter as many are
  // ranked without bins.
  u16 crowd;
} filter_method;

typedef struct {
  selection select;
  filter_method method;
  u32 chunks;  // of a lane; each fills k slots of the outputs
  u32 chunk_length;
  divisor by_chunks;
} top_k_filter_arguments;

typedef struct {
  selection select;
  divisor by_k;
  divisor by_lane_blocks;
  u32 lane_blocks;
  u32 team_shift;  // a key has a team of 2^team_shift threads
} top_k_merge_arguments;

END_COMMON
