#pragma once

#include "key_order.h"
#include "layout.h"

BEGIN_SHARED_TYPES

// The operands of a selection's layout. The payload is what comes out beside the keys: indices or values.
enum { TOP_K_KEYS, TOP_K_VALUES, TOP_K_KEYS_OUT, TOP_K_PAYLOAD_OUT };

enum {
  PAYLOAD_POSITIONS,  // where each key lies in its lane
  PAYLOAD_INDICES,    // values that are the indices found by an earlier stage
  PAYLOAD_VALUES,
};

// What to select, for every top-k kernel.
typedef struct {
  layout shape;  // axis 0 is the lane, with the keys' extent
  key_order order;
  u64 k;
  i64 lengths_stride;  // from one lane's length to the next's
  u64 padding_key;     // for the slots beyond a lane's length
  u8 padding_byte;     // each byte of their values
  u8 has_lengths;
  u8 has_keys_out;
  u8 sorted;
  u8 payload;
  u8 payload_bytes;
  u16 unused;
} selection;

typedef struct {
  selection select;
  u64 lanes;
  u32 team_shift;     // a lane has a team of 2^team_shift threads
  u32 lanes_fastest;  // neighbouring threads take neighbouring lanes, as those are neighbours in memory
} top_k_network_arguments;

// A sample takes one run of neighbouring keys from each stratum of a chunk.
enum { SAMPLE_RUN = 8 };

// Of one load. The sieve may keep up to a load's keys more than its bound admits.
enum { SIEVE_LOAD_BYTES = 16 };

// A thread of top_k_filter owns this many counters.
enum { COUNTERS_PER_THREAD = 4 };

// Asks for a bound that admits from `least` to `most` keys of a sample of one key in 2^step_shift.
typedef struct {
  u32 step_shift;
  u32 least;
  u32 most;
} bound_request;

// What the threads of a top_k_filter block tell each other. In shared memory it is followed by the
// counters, `capacity` candidates, a 16-bit copy of the counters, and k + `crowd` numbers of candidates.
typedef struct {
  i64 lane[MAX_OPERANDS];  // its offsets
  i64 first_key;           // the offset of the chunk
  u32 chunk_length;
  u32 chunk_index;
  u32 digit;
  u32 before_digit;
  u32 through_digit;
  u32 candidates;
} filter_notes;

typedef struct {
  selection select;
  bound_request first_try;
  u32 chunks;  // of a lane; each fills k slots of the outputs
  u32 chunk_length;
  u32 capacity;  // of the candidate buffer
  u32 crowd;     // the most candidates in one bin that are still ranked by comparing all pairs
  u32 unused;
  divisor by_chunks;
} top_k_filter_arguments;

typedef struct {
  selection select;
  divisor by_k;
  divisor by_lane_blocks;
  u32 lane_blocks;
  u32 team_shift;  // a key has a team of 2^team_shift threads
} top_k_merge_arguments;

enum { SELECT_DIGIT_BITS = 8, SELECT_DIGITS = 1 << SELECT_DIGIT_BITS, COLLECTED_PER_THREAD = 8 };

// How far the radix select of a lane has come.
typedef struct {
  u64 prefix;  // the digits of the k-th word that are known, and zeros below them
  u64 wanted;  // how many of the words with that prefix belong to the result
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

typedef top_k_radix_arguments top_k_count_arguments, top_k_choose_arguments, top_k_collect_arguments,
    top_k_emit_arguments;

END_SHARED_TYPES
