#pragma once

// The three ways to select. Each gives the same bytes.

#include "common/plan.hpp"
#include "kernels/top_k.h"

namespace lanesort::detail {

// Positions within a chunk, and a step past its end, fit 32 bits.
inline constexpr u64 max_top_k_chunk = u64{1} << 30;

// A call, or a later stage of one. Its outputs are not empty, and share no memory with its inputs.
struct top_k_job {
  selection select;
  int key_bytes;
  region keys, values, lengths, keys_out, payload_out;
};

// A small k of short lanes: sorting networks in registers.
bool suits_network(const device_profile& device, const top_k_job& job);
void plan_top_k_network(plan& out, const top_k_job& job);

// Any k that fits on the chip: one pass over the keys, in as many stages as it takes to join their chunks.
bool suits_filter(const device_profile& device, const top_k_job& job);
void plan_top_k_filter(plan& out, const top_k_job& job);

// Any k: a radix select, and a sort of what it finds.
void plan_top_k_radix(plan& out, const top_k_job& job);

}  // namespace lanesort::detail
