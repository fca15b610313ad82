#pragma once

// A segmented top-k treats each segment by its length. `top_k_teams` selects from the short ones on the chip,
// and lists the others as chunks for `top_k_chunks`, which runs top-k's filter (kernels/select/filter/) on
// each. Where a segment is split into several chunks, its *parts*, each fills k slots of scratch, and a
// second round of that kernel selects from those.
//
// A k that is too large for the filter takes a segmented sort, between `number_keys` and `take_sorted`.

#include "kernels/base/offsets.h"
#include "kernels/order/items.h"
#include "kernels/select/filter/filter.h"

BEGIN_COMMON

// The strides of a round's inputs, and where the k results of each segment go.
typedef struct {
  key_order order;
  i64 key_stride;
  i64 valid_stride;
  i64 keys_out_strides[2];  // from segment to segment, and from slot to slot
  i64 indices_out_strides[2];
  u64 k;
  u64 padding_key;
  u32 index_bytes;
  u32 has_valid;
} segment_selection;

// The indices of the counters in global memory through which chunks are listed and handed out. They lie in
// different cache lines, so that reading one does not wait for the atomics on another.
enum {
  LISTED_CHUNKS,                      // one for each round
  TAKEN_CHUNKS = LISTED_CHUNKS + 32,  // likewise
  SPLIT_CHUNKS = TAKEN_CHUNKS + 32,   // how many write to scratch
  CHUNK_OFFSETS_DESCEND = SPLIT_CHUNKS + 32,
  CHUNK_COUNTERS
};

typedef struct {
  u64 start;
  u64 target;  // its segment, or for a part of one the number of its k slots of scratch
  u32 length;
  u32 is_part;
} listed_chunk;

// A team has 1, 2, 4 ... 32 threads. A short segment's *kind* is the log2 of its team's size, and a longer
// one's is WHOLE_CHUNK or SPLIT_SEGMENT.
enum { WHOLE_CHUNK = 6, SPLIT_SEGMENT, SELECTION_KINDS, MOST_BATCHED = 128 };

// A small team sorts its keys. One of at least LEAST_PRUNING threads, and of at least 1.5 k, *prunes* them
// instead: it keeps a few candidates, and ranks only those.
enum {
  SORTED_KEYS = 8,   // of each thread
  PRUNED_KEYS = 16,  // likewise
  LEAST_PRUNING = 4,
  COUNTED_ITEMS = LEAST_PRUNING,            // that a thread compares at a time
  CANDIDATE_ROOM = PRUNED_KEYS * 2 / 3 + 1  // for each thread; fewer than k threads give all their keys
};

// The *census* of a block of top_k_teams: its batch of segments, and which of them are of each kind.
typedef struct {
  u64 start[MOST_BATCHED];
  u64 length[MOST_BATCHED];
  u32 count[SELECTION_KINDS];
  u32 parts;        // of its split segments
  u32 first_chunk;  // These three start the ranges that the block has reserved from the counters.
  u32 first_part;
  u32 first_split;
  u8 member[SELECTION_KINDS][MOST_BATCHED];
} batch_census;

typedef struct {
  segment_selection select;
  offset_list offsets;
  divisor by_k;
  u32 team_sizes;     // how many sizes of team are in use
  u32 sorting_sizes;  // how many of those sort all their keys; larger teams prune
  u32 chunk_length;   // the most keys of a chunk
  u32 dense_outputs;  // whether both outputs are dense
} top_k_teams_arguments;

// Where the arrays of top_k_teams start in shared memory, after the census. `found` has `row` 16-bit
// positions for each segment that is sorted. The teams that prune come later, and use the same memory.
typedef struct {
  u32 row, swapped, found, candidates, leaders, bounds, counts, bytes;
} top_k_teams_layout;

COMMON_FUNCTION u32 longest_sorted(const top_k_teams_arguments* a) {
  return (u32)SORTED_KEYS << (a->sorting_sizes - 1);
}

COMMON_FUNCTION u32 longest_for_teams(const top_k_teams_arguments* a) {
  return a->sorting_sizes < a->team_sizes ? (u32)PRUNED_KEYS << (a->team_sizes - 1) : longest_sorted(a);
}

// `swaps` says whether teams swap their items through shared memory as they sort.
COMMON_FUNCTION top_k_teams_layout lay_out_top_k_teams(const top_k_teams_arguments* a, u32 threads,
                                                       u32 key_bytes, bool swaps) {
  const u32 longest = longest_sorted(a), k = (u32)a->select.k;
  const u32 pruning = a->sorting_sizes < a->team_sizes ? threads : 0, bytes = item_bytes(key_bytes, true);
  top_k_teams_layout at = {k < longest ? k : longest, 0, 0, 0, 0, 0, 0, sizeof(batch_census)};
  u32 reused = at.bytes;
  at.swapped = next_array(&at.bytes, swaps ? threads * SORTED_KEYS * bytes : 0);
  at.found = next_array(&at.bytes, 2 * a->offsets.batch * at.row);
  at.candidates = next_array(&reused, pruning * CANDIDATE_ROOM * bytes);
  at.leaders = next_array(&reused, pruning * bytes);
  at.bounds = next_array(&reused, pruning / LEAST_PRUNING * bytes);
  at.counts = next_array(&reused, pruning / LEAST_PRUNING * 4);
  if (reused > at.bytes) at.bytes = reused;
  return at;
}

enum { CHUNK_METHODS = 31 };

typedef struct {
  segment_selection select;
  filter_method methods[CHUNK_METHODS];  // entry i serves chunks of up to 2^i keys
  u32 round;
  u32 unused;
} top_k_chunks_arguments;

// A key's number is its position, with the top bit set if it is not valid.
typedef struct {
  segment_selection select;
  offset_list offsets;
  u32 number_bytes;
  u32 unused;
} sorted_segments_arguments;

END_COMMON
