#pragma once

// `unique` sorts its keys and lists the runs of equal ones. Its *inverse* is the number of each key's run.
// Before a long sort it tries to tally the keys in hash tables instead. If that works, the sort and the steps
// after it get a length of 0.

#include "kernels/table/runs.h"

BEGIN_COMMON

// What every kernel of `unique` is told first.
typedef struct {
  key_order order;
  row_count rows;
  i64 key_stride;  // of the caller's keys
  flat_operand keys_out;
  flat_operand count_out;
  flat_operand counts_out;
  flat_operand first_out;
  flat_operand inverse_out;
} unique_operands;

// Keys that differ in their bits can share a word: the two zeros, the NaNs, and true bytes. A sort of keys
// alone forgets which of them came first, so `find_first_ties` looks that up. It leaves a u32 for each such
// word: the first position, shifted right by `first_tie_shift` to fit, and inverted so that an atomic maximum
// over cleared memory finds it.
enum { SHARED_WORDS = 2 };

COMMON_FUNCTION u32 first_tie_shift(u64 extent) { return extent >> 31 == 0 ? 0 : 9; }

typedef struct {
  unique_operands operands;
  tile_chain chain;
  i64 run_stride;        // of the keys whose runs are listed
  u32 position_bytes;    // of their places among the caller's keys; 0 if no sort kept those
  u32 scatters_inverse;  // to those places, instead of writing it in the runs' order
  u32 tiles_ahead;
  u32 unused;
} list_runs_arguments;

typedef struct {
  row_count rows;
  flat_operand inverse_out;
  u32 window_bits;
  u32 unused;
} scatter_inverse_arguments;

// What `close_runs` needs to find the length of a run that goes on past its tile. In a tile without a head,
// only `runs_so_far` is valid.
typedef struct {
  u64 runs_so_far;  // up to the tile's end
  u64 first_head;
  u64 last_head;
} tile_runs;

typedef struct {
  unique_operands operands;
  u64 tile_length;
} close_runs_arguments;

// A tally is a hash table that counts keys. Each block fills one in shared memory, and adds it to the one in
// global memory, which starts with this header. Cleared memory is an empty tally.
typedef struct {
  i32 unsorted;  // the length for the sort: 0, or the number of keys once a tally has overflowed
  u32 distinct;
} tally_header;

typedef struct {
  unique_operands operands;
  u32 slot_bits;
  u32 keeps_firsts;  // whether a slot also keeps its key's first position, inverted
} tally_arguments;

// Where the arrays of a tally start, after its tags.
typedef struct {
  u32 counts, firsts, shared_bytes, ranks, listed, global_bytes;
} tally_layout;

// A slot's *tag* is its word XOR a constant, and has `tag_bytes`. Only the tally in global memory has ranks
// and a list of its words.
COMMON_FUNCTION tally_layout lay_out_tally(u32 slot_bits, u32 tag_bytes, bool keeps_firsts) {
  tally_layout at = {0, 0, tag_bytes << slot_bits, 0, 0, 0};
  at.counts = next_array(&at.shared_bytes, 4u << slot_bits);
  at.firsts = next_array(&at.shared_bytes, keeps_firsts ? 4u << slot_bits : 0);
  at.global_bytes = at.shared_bytes;
  at.ranks = next_array(&at.global_bytes, 4u << slot_bits);
  at.listed = next_array(&at.global_bytes, tag_bytes << slot_bits);
  return at;
}

END_COMMON
