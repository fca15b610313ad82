#pragma once

// The radix select takes any k. Each launch of top_k_count narrows down the range of words that holds the
// k-th. top_k_collect then gathers the first k and perhaps a few more, a sort may order them, and top_k_emit
// writes the outputs.

#include "kernels/select/top_k.h"

BEGIN_COMMON

enum { SELECT_DIGIT_BITS = 11, SELECT_DIGITS = 1 << SELECT_DIGIT_BITS, COLLECTED_PER_THREAD = 8 };

// A chunk's row of counts starts with how many of its words lie below the range. Entry d + 1 adds those that
// have the digit d or a lower one.
enum { SELECT_ROW = SELECT_DIGITS + 1 };

// The words from `low` to `high`.
typedef struct {
  u64 low;
  u64 high;
} select_range;

// How far the radix select of a lane has come.
typedef struct {
  select_range words;  // hold the k-th
  u64 through;         // how many words of the lane lie within or below them
  u32 digit;           // that they had in the last pass that counted
  u32 done;            // all of those have a slot, or the range is one word
} select_progress;

typedef struct {
  selection select;
  u64 lanes;
  u64 slots;  // that are collected from a lane: k, or a few more
  u32 chunks;
  u32 chunk_length;
  u32 tables;  // a lane's totals are the sum of this many, so that each fits 32 bits
  u32 chunks_per_table;
  u32 pass;            // how many launches of top_k_count came before
  u32 position_bytes;  // in scratch
} top_k_radix_arguments;

COMMON_FUNCTION u32 select_passes(u32 key_bytes) {
  return (8 * key_bytes + SELECT_DIGIT_BITS - 1) / SELECT_DIGIT_BITS;
}

// The state of a select starts with the tables of totals of each pass and lane, which must be clear. This
// says where its other arrays start, in bytes.
typedef struct {
  u64 progress;  // from which each pass counts in each lane
  u64 seen;      // the range of the words that each pass counts in each chunk
  u64 rows;      // of each chunk, from the last pass that counted
  u64 bytes;
} select_state_layout;

COMMON_FUNCTION select_state_layout lay_out_select_state(const top_k_radix_arguments* a, u32 key_bytes) {
  const u64 counted = select_passes(key_bytes) * a->lanes;
  select_state_layout at = {counted * a->tables * SELECT_DIGITS * 4, 0, 0, 0};
  at.seen = at.progress + counted * sizeof(select_progress);
  at.rows = at.seen + counted * a->chunks * sizeof(select_range);
  at.bytes = at.rows + a->lanes * a->chunks * SELECT_ROW * 4;
  return at;
}

typedef struct {
  selection select;
  u64 lanes;
  u64 slots;
  u32 position_bytes;
  u32 lane_shift;   // a block writes some slots of 2^lane_shift neighbouring lanes
  u32 lane_blocks;  // that share those lanes
  u32 unused;
} top_k_emit_arguments;

END_COMMON
