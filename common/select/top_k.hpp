#pragma once

// Top-k, and its ways to select. Each gives the same bytes.

#include <lanesort/top_k.hpp>

#include "common/runtime/operands.hpp"
#include "common/runtime/plan.hpp"
#include "kernels/select/top_k.h"

namespace lanesort::detail {

// A null view is an operand that the call lacks. Without values, the payload is the indices.
struct top_k_operands {
  const any_view* keys;
  const any_view* values;
  const any_view* keys_out;
  const any_view* payload_out;
};

// Throws unless the mask is of bools and broadcasts to the keys.
void check_mask(const input& mask, const input& keys);

// For checked operands whose outputs are not empty.
void plan_top_k(plan& out, top_k_operands given, const top_k_options& options);

// Positions within a chunk, and a step past its end, fit 32 bits.
inline constexpr u64 max_top_k_chunk = u64{1} << 30;

// A call, or a later round of one. Its outputs are not empty, and share no memory with its inputs.
struct top_k_job {
  selection select;
  int key_bytes;
  region keys, values, lengths, valid, keys_out, payload_out;
};

// Points the outputs of `job` at scratch, with k slots for each chunk, and returns the job that selects from
// those. Sorted chunks in the lane's order keep equal keys in the lane's order, so ties come out the same.
top_k_job divert_to_next_round(plan& out, top_k_job& job, u64 chunks, u64 chunk_length);

// A small k of short lanes, or of lanes that the filter reads slowly: sorting networks in registers.
bool suits_network(const device_profile& device, const top_k_job& job);
void plan_top_k_network(plan& out, const top_k_job& job);

// Any k that fits on the chip: one pass over the keys, in as many rounds as it takes to join their chunks.
bool suits_filter(const device_profile& device, const top_k_job& job);
void plan_top_k_filter(plan& out, const top_k_job& job);

// Any k: a radix select, and a sort of what it finds.
void plan_top_k_radix(plan& out, const top_k_job& job);

// Scratch for the first words of each lane and their positions, in at least k slots. Equal words must keep
// the lane's order there.
struct collected_words {
  any_view words, positions;
};
collected_words scratch_for_collected(plan& out, const top_k_job& job, u64 slots);

// Sorts them if the job asks for that, and writes its outputs.
void plan_emit(plan& out, const top_k_job& job, const collected_words& found);

// On a device that `runs_serially`: one pass over the keys. A large k needs lanes of at most one chunk.
bool suits_serial_top_k(const device_profile& device, const top_k_job& job);
void plan_serial_top_k(plan& out, const top_k_job& job);

}  // namespace lanesort::detail
