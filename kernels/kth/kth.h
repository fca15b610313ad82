#pragma once

// Order statistics: the key of one rank in each lane with its index, or some quantiles. Each result of a lane
// is an *entry*, and a *job* is one entry of one lane. A *search* is one radix select. A lane's *numbers* are
// the keys that count toward a rank: for a quantile those that are not NaN, and otherwise all.
//
// kth_network sorts short lanes in registers. kth_block runs a radix select on a lane that one block holds.
// Of a longer lane, kth_sample brackets each entry between two pivots, and kth_sieve counts the keys outside
// the bracket and keeps those within it, the *candidates*. The radix select then runs on the candidates, or
// on the lane if the bracket missed: first in launches of kth_round if it takes many blocks, and last in
// kth_finish. kth_pick reads quantiles from sorted lanes.

#include "kernels/base/layout.h"
#include "kernels/base/per_lane.h"
#include "kernels/block/tile.h"
#include "kernels/order/key_order.h"

BEGIN_COMMON

// The operands of a task's layout. Along axis 0, the output's stride leads from entry to entry.
enum { KTH_KEYS, KTH_OUT, KTH_INDICES };

// The values of the public `quantile_method`.
enum { METHOD_LINEAR, METHOD_LOWER, METHOD_HIGHER, METHOD_NEAREST, METHOD_MIDPOINT };

enum { KTH_UNSIGNED, KTH_SIGNED, KTH_FLOATS, KTH_BFLOATS };

enum {
  MOST_ENTRIES = 6,  // of one launch, whose arguments have no room for more
  BINS_A_THREAD = 8
};

typedef struct {
  layout shape;  // axis 0 is the lane, with the keys' extent
  key_order order;
  u64 quantiles[MOST_ENTRIES];  // the bits of doubles
  per_lane_operand k;
  u8 entries;
  u8 index_bytes;  // 0 for quantiles
  u8 method;
  u8 skips_nans;
  u8 key_kind;
  u8 unused[3];
} kth_task;

// The words from `low` to `high`, and how the lane's keys lie around them. If either pivot is `tied`, so that
// many keys may equal it, the keys at both are counted and only those between them are kept.
typedef struct {
  u64 low;
  u64 high;
  u32 low_tied;
  u32 high_tied;
  u32 counts[6];
} kth_bracket;

// The indices of those counts. The first four are in the order of their keys.
enum { COUNT_BELOW, COUNT_AT_LOW, COUNT_KEPT, COUNT_AT_HIGH, COUNT_NANS, BRACKET_COUNTS };

// What a search is to find.
enum {
  GOAL_KEY,
  GOAL_PAIR,      // the key and the one after it
  GOAL_INDEX,     // the key, and then GOAL_POSITION
  GOAL_POSITION,  // the key's position, which it selects among the positions of the key's equals
  GOAL_RANGE      // a range that holds the key and few others, or only its equals
};

// What a search needs next.
enum {
  NEEDS_NOTHING,
  NEEDS_HISTOGRAM,  // of the values in its range
  NEEDS_NEIGHBOURS  // the greatest value up to `high`, which is the wanted one, and the least above it
};

// The state of one radix select. The wanted value has `rank` among the `count` values from `low` to `high`.
typedef struct {
  u64 low;
  u64 high;
  u64 found;  // the word of the wanted key
  u64 next;   // the word of the next rank or, after GOAL_POSITION, the key's position
  u32 rank;
  u32 count;
  u32 first_rank;  // the rank that the search began with
  u32 goal;
  u32 need;
  u32 candidates;  // how many there are, or 0 to search the lane
  u32 numbers;     // the lane's keys that count toward a rank
  u32 few;         // GOAL_RANGE ends at a range with at most this many keys
} kth_search;

// The searches of a block lie at the start of its shared memory, and the histogram follows.
typedef struct {
  kth_search searches[2 * MOST_ENTRIES];
  u32 nans;
  u32 unused[3];
} kth_searches;

// The histogram ends with a spare bin for each thread of a warp, for values outside the search's range.
COMMON_FUNCTION u32 search_shared_bytes(u32 digit_bits) {
  return (u32)sizeof(kth_searches) + (4u << digit_bits) + 4 * WARP;
}

// A launch of kth_round leaves a *record* for each job: the search, and then the histogram or the ranges that
// it found.
COMMON_FUNCTION u32 record_bytes(u32 digit_bits) { return (u32)sizeof(kth_search) + (4u << digit_bits); }

// The candidates of an entry are words as wide as keys, and then their positions if an index is wanted.
COMMON_FUNCTION u32 kept_key_bytes(u32 key_bytes, u32 index_bytes) {
  return key_bytes + (index_bytes != 0 ? 4 : 0);
}

// The sizes of the scratch of long lanes, and how many launches of kth_round have used it.
typedef struct {
  u32 capacity;  // the most candidates of one job
  u16 digit_bits;
  u8 rounds;
  u8 round;  // how many are done
} kth_progress;

typedef struct {
  kth_task task;
  u64 lanes;
  u32 team_bits;
  u32 in_vectors;  // lanes are whole vectors of four keys, which align as the first does
} kth_network_arguments;

// A merge reads one item past its runs.
COMMON_FUNCTION u32 kth_network_slots(u32 items) { return padded_slot(items) + 1; }

typedef struct {
  kth_task task;
  u32 entries_a_block;  // one, or all
  u32 digit_bits;
} kth_block_arguments;

typedef struct {
  kth_task task;
  kth_progress progress;
} kth_finish_arguments;

typedef struct {
  kth_task task;
  kth_progress progress;
  u32 chunks;
  u32 unused;
} kth_round_arguments;

typedef struct {
  kth_task task;
  u32 sample_bits;  // a sample has 2^sample_bits keys
  u32 run_bits;     // which are taken 2^run_bits neighbours at a time
  u32 pivots_a_block;
  u32 digit_bits;
  u32 few;           // a pivot may miss its rank in the sample by this much
  float deviations;  // from the expected rank to each pivot
  u32 record_words;  // of all rounds of an entry
  u32 unused;
} kth_sample_arguments;

typedef struct {
  kth_task task;
  u32 lanes;
  u32 chunks;
  u32 capacity;
  u32 stage_capacity;  // for the candidates of each entry in shared memory
  u32 stage_bytes;
  u32 copies_tile;  // whether a block also keeps its tile in shared memory, behind the stages
} kth_sieve_arguments;

// What a block of kth_sieve knows of an entry. Its shared memory has MOST_ENTRIES of these, and then for each
// entry a *stage*, in which candidates collect before they are copied to global memory.
typedef struct {
  kth_bracket bracket;  // with the block's own counts
  u32 staged;           // the stage's capacity, or its fill when it overflowed; in the end, its candidates
  u32 place;            // of the staged ones among the entry's candidates
} kth_tally;

typedef struct {
  kth_task task;
  u64 lanes;
} kth_pick_arguments;

END_COMMON
