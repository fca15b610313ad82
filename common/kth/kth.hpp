#pragma once

// Plans order statistics by a sorting network, by a radix select in one block, or within brackets. All three
// give the same bytes. kernels/kth/kth.h has the outline.

#include <lanesort/quantile.hpp>

#include <span>

#include "common/kth/tuning.hpp"
#include "common/layout/layout.hpp"
#include "common/runtime/plan.hpp"
#include "kernels/kth/kth.h"

namespace lanesort::detail {

// Positions and counts, with the padding of tiles, fit 32 bits.
inline constexpr i64 max_kth_length = 4'000'000'000;

// For checked operands whose outputs are not empty.
void plan_kth_value(plan& out, const any_view& keys, const per_lane<i64>& k, const any_view& keys_out,
                    const any_view& indices_out, const kth_value_options& options);
void plan_quantile(plan& out, const any_view& keys, std::span<const double> quantiles,
                   const any_view& results, const quantile_options& options);

// One batch of work: up to MOST_ENTRIES results for each lane. The keys of a lane have one stride.
struct kth_call {
  kth_task task;
  u32 key_bytes;
  region keys, k, out, indices_out;

  u64 length() const { return lane_length(task.shape); }
  u64 lanes() const { return lane_count(task.shape); }
  u64 jobs() const { return lanes() * task.entries; }
};

void plan_kth_network(plan& out, const kth_call& call);

// The longest lane that a block holds.
u64 kth_block_capacity(const device_profile& device, u32 key_bytes);
void plan_kth_block(plan& out, const kth_call& call);

void plan_kth_brackets(plan& out, const kth_call& call);

}  // namespace lanesort::detail
