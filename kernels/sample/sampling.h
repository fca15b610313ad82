#pragma once

// Sampling draws one token from each lane of logits. A token's *weight* is exp(logit / temperature), scaled
// to an integer. Tokens rank from the largest logit down, and the *filters* (top-k, top-p and min-p) keep
// those up to a *cut*. There are up to four launches, which communicate through scratch of each lane's own:
//
//   survey_logits        reads the options, and finds each group's largest logit and its weight
//   sieve_logits         where a filter may keep many tokens: sums those that it surely keeps, and lists
//                        those near its cut
//   draw_token           finds the cut, by gather.cl, nucleus.cl or rounds.cl, and draws
//   write_probabilities  for sample_probabilities
//
// A *group* is GROUP_TOKENS neighbours in a lane. A logit's *word* is an integer that rises as the logit
// falls, and a token's *item* is its word followed by its position. Weights are summed as integers, so a
// result does not depend on the route that led to it, or on how the work was split.

#include "kernels/base/layout.h"
#include "kernels/base/per_lane.h"

BEGIN_COMMON

enum {
  GROUP_TOKENS = 128,    // Results depend on this one, so no device may tune it.
  QUAD = 4,              // the neighbours that a thread loads at once
  TASK_STEP_GROUPS = 4,  // a task is a multiple of this many groups
  SAMPLED_IN_GROUP = 8,  // the logits of a group that the survey copies to the sieve's sample
  WEIGHT_BINS_PER_THREAD = 4,
  BIN_ARRAYS = 3,  // of `draw_token`: counts, and the two halves of weights
  MAX_SIEVE_CHUNKS = 64,
  FEW_ITEMS = 128,       // the most that `draw_token` ranks by comparing all pairs
  SAMPLED_OCTAVES = 32,  // The sieve's bins divide this many halvings of the weight evenly.
};

// The operands of the layout, whose lanes have length 1. The output holds tokens or probabilities.
enum { SAMPLING_LOGITS, SAMPLING_OUT, SAMPLING_LOGPROBS_OUT };

// The values of the public `filter_order`.
enum { FILTERS_STANDARD, FILTERS_MIN_P_FIRST, FILTERS_JOINT, FILTERS_TEMPERATURE_LAST };

enum {
  ROUTE_UNFILTERED,  // The survey's sums say in which group the token lies.
  ROUTE_DIRECT,      // The lane is so short that `draw_token` reads all of it in each round.
  ROUTE_GATHER,      // The first k lie in the few groups with the largest logits.
  ROUTE_SIEVE,       // `sieve_logits` narrows down where the cut lies.
};

// What all lanes of a call share. A lane's logits are contiguous.
typedef struct {
  u32 length;
  u32 lane_bytes;   // of scratch
  u8 order;         // one of FILTERS_*
  u8 has_raw_sums;  // whether log-probabilities are wanted at temperature 1, before any filter
  u8 is_short;      // whether a lane with a filter takes ROUTE_DIRECT
  u8 unused;
} vocabulary;

COMMON_FUNCTION u32 groups_in(u32 length) { return (length + GROUP_TOKENS - 1) / GROUP_TOKENS; }
COMMON_FUNCTION u32 padded_groups_in(u32 length) { return (groups_in(length) + 3) / 4 * 4; }

// A weight is proportional to 2^(distance * factor), where the distance is (logit - largest logit) / 4. The
// quarter keeps the difference from overflowing, and the factor normal at any temperature. At a temperature
// so low that a denormal distance would matter, both distance and temperature are *lifted*: multiplied by
// 2^64.
typedef struct {
  float factor;
  u32 is_lifted;
} temperature_scale;

// A lane's *rule* is its clamped options and its route. A greedy lane has a k of 1 and no other filter.
typedef struct {
  i64 offset[3];  // of the lane in each operand
  float temperature;
  float filter_temperature;  // the one that top-p and min-p see
  u32 k;                     // 0 keeps all
  float p;                   // 1 keeps all
  float min_p;
  u32 route;
  temperature_scale draw_scale;  // of those two temperatures
  temperature_scale filter_scale;
} lane_rule;

// What the survey finds of a group. It pads a lane to a multiple of four groups with empty ones.
typedef struct {
  u32 best;  // the word of its largest logit
  u32 sum;   // its weight, with that logit at 2^24, if the lane needs it
} group_note;

// What `draw_token` leaves for `write_probabilities`.
typedef struct {
  u64 cut;           // the last item that is kept
  u32 best;          // the word of the largest logit
  float normalizer;  // turns a weight into a probability
  u64 unused[2];
} lane_verdict;

// The sieve's bracket is the words `from` through `to`, among which the cut should lie. It sums the tokens
// before the bracket, and lists those within it.
typedef struct {
  u64 whole;  // the lane's weight, if top-p needs it
  u32 from;
  u32 to;
  u64 sure;     // the weight that this chunk summed
  u32 counted;  // how many tokens that was, if top-k needs to know
  u32 listed;   // how many tokens it had to list, which may exceed the room for them
} chunk_report;

// Where each array of a lane's scratch starts. The `lane_rule` is at offset 0. A call leaves out those at the
// end that it cannot need. Each is whole 32-byte sectors of the cache, so a launch that reads one early
// fetches nothing of another.
typedef struct {
  u32 verdict;
  u32 groups;
  u32 raw_groups;  // the same at temperature 1
  u32 sure;        // each group's weight before the bracket; valid only if the group has a token there
  u32 sample;
  u32 reports;
  u32 list;  // items; each chunk has an equal part
} sampling_scratch;

COMMON_FUNCTION sampling_scratch lay_out_sampling(u32 length) {
  const u32 groups = padded_groups_in(length);
  u32 used = sizeof(lane_rule);
  sampling_scratch at = {0, 0, 0, 0, 0, 0, 0};
  at.verdict = next_array(&used, sizeof(lane_verdict));
  at.groups = next_array(&used, sizeof(group_note) * groups);
  at.raw_groups = next_array(&used, sizeof(group_note) * groups);
  at.sure = next_array(&used, 8 * groups);
  at.sample = next_array(&used, 4 * SAMPLED_IN_GROUP * groups);
  at.reports = next_array(&used, MAX_SIEVE_CHUNKS * sizeof(chunk_report));
  at.list = used;
  return at;
}

// Shared memory holds a kernel's notes (the state that its threads share), room for FEW_ITEMS items with
// their weights, and then arrays of bins.
enum { SAMPLING_NOTES_BYTES = 896 };

COMMON_FUNCTION u32 sampling_shared_bytes(u32 threads, u32 arrays) {
  return SAMPLING_NOTES_BYTES + 16 * FEW_ITEMS + arrays * threads * WEIGHT_BINS_PER_THREAD * 4;
}

// A lane with several blocks of `draw_token` has records after its list, through which they share up to
// SHARED_ROUNDS rounds; see partners.cl. Each round clears the next record, so there is one more.
enum { SHARED_ROUNDS = 9, RECORD_BINS = 32 };

COMMON_FUNCTION u32 record_words(u32 threads) {
  return RECORD_BINS + BIN_ARRAYS * WEIGHT_BINS_PER_THREAD * threads;
}

// A task is `task_groups` neighbouring groups of one lane, which a warp or a single thread takes.
typedef struct {
  u32 count;
  u32 per_lane;
  divisor by_lane;
  u32 task_groups;
} group_tasks;

typedef struct {
  layout shape;
  per_lane_operand temperature;
  per_lane_operand top_k;
  per_lane_operand top_p;
  per_lane_operand min_p;
  u64 first_lane;
  vocabulary tokens;
  group_tasks tasks;
  u32 most_gathered;  // the largest k of ROUTE_GATHER
  u32 unused;
} survey_arguments;

// A lane has 2^chunk_shift chunks, and a block for each. The chunks interleave: they take the lane's groups
// in turns, a few at a time.
typedef struct {
  vocabulary tokens;
  sampling_scratch at;
  u32 chunk_shift;
  u32 list_capacity;  // of a lane
  u32 records_at;     // where in its scratch those of partners.cl start, or 0
  u32 sample_step;    // one quad in this many of the sample is read
  float deviations;   // the bracket's margin, in standard deviations
  float octaves_per_bin;
} sieve_arguments;

typedef struct {
  per_lane_operand uniforms;
  u64 first_lane;
  vocabulary tokens;
  sampling_scratch at;
  u32 chunk_shift;
  u32 list_capacity;
  u32 records_at;
  u8 partner_shift;  // A lane has 2^partner_shift blocks.
  u8 token_bytes;    // 0 asks for a `lane_verdict` instead of a token
  u8 has_logprobs;
  u8 follows_sieve;
} draw_arguments;

typedef struct {
  i64 stride;  // of the output
  vocabulary tokens;
  group_tasks tasks;
} probabilities_arguments;

END_COMMON
