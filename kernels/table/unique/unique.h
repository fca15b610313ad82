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
  i64 run_stride;      // of the keys whose runs are listed
  u32 position_bytes;  // of their places among the caller's keys; 0 if no sort kept those
  u32 writes_marks;    // in the place of the inverse; see below
  u32 tiles_ahead;
  u32 tile_bits;  // The chain counts the tiles with a head in this many low bits, and the runs above them.
} list_runs_arguments;

// The last run that starts in a tile. Their list starts with a u64 that holds its length.
typedef struct {
  u64 number;
  u64 head;
  u64 end;
} open_run;

// A long inverse is not scattered in global memory. `list_runs` leaves a 64-bit *mark* for every RUN_ITEMS
// sorted keys: its low half has a bit for each head, and its high half counts the runs before them. From
// those `group_inverse` makes an *entry* for each key, with the number of its run in the high half and its
// position in the low half, and groups the entries into windows of neighbouring positions.
typedef struct {
  row_count rows;
  u32 shift;    // A bucket of this pass has 2^shift positions.
  u32 buckets;  // of each parent; a power of two, and no more than a block has threads
} group_inverse_arguments;

// Where the arrays of group_inverse start in shared memory, after the entries of its tile.
typedef struct {
  u32 groups, moves, bytes;
} group_inverse_layout;

COMMON_FUNCTION group_inverse_layout lay_out_group_inverse(u32 threads, u32 items) {
  group_inverse_layout at = {0, 0, 8 * threads * items};
  at.groups = next_array(&at.bytes, 4 * threads);
  at.moves = next_array(&at.bytes, 4 * threads);
  return at;
}

typedef struct {
  row_count rows;
  flat_operand inverse_out;
  u32 window_bits;
  u32 unused;
} scatter_inverse_arguments;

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
