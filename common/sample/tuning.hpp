#pragma once

#include "common/runtime/profile.hpp"

namespace lanesort::detail {

// None of these changes a result.
struct sampling_tuning {
  // survey_logits and write_probabilities
  u32 task_threads;      // of a block
  u32 surveys_per_unit;  // how many tasks of each run at once
  u32 writes_per_unit;
  u32 task_batches;  // the most steps of TASK_STEP_GROUPS groups in a task, roughly

  // sieve_logits and draw_token
  u32 lane_threads;   // of a block, at most; a power of two
  u32 thread_tokens;  // of a lane, for each of those threads
  u32 blocks_per_unit;
  u32 short_lane;      // the longest lane that takes ROUTE_DIRECT
  u32 most_gathered;   // the largest k of ROUTE_GATHER
  u32 least_capacity;  // of the list, which otherwise holds an eighth of the lane
  u32 sample_quads;    // the most that a block reads
  float deviations;    // the margin of a bracket, in standard deviations
  u32 partner_groups;  // of a lane, for each block that may share a round of its draw

  i64 scratch_bytes;  // More lanes than fit this are sampled in several batches.
};

inline constexpr sampling_tuning nvidia_sampling{.task_threads = 128,
                                                 .surveys_per_unit = 32,
                                                 .writes_per_unit = 24,
                                                 .task_batches = 3,
                                                 .lane_threads = 512,
                                                 .thread_tokens = 32,
                                                 .blocks_per_unit = 2,
                                                 .short_lane = 2048,
                                                 .most_gathered = 256,
                                                 .least_capacity = 8192,
                                                 .sample_quads = 4096,
                                                 .deviations = 3.5F,
                                                 .partner_groups = 32,
                                                 .scratch_bytes = i64{1} << 28};

inline constexpr tuning_table<sampling_tuning> sampling_tunings{
    .hopper = nvidia_sampling,
    .nvidia = nvidia_sampling,
    .gpu = {.task_threads = 64,
            .surveys_per_unit = 512,
            .writes_per_unit = 512,
            .task_batches = 1,
            .lane_threads = 256,
            .thread_tokens = 64,
            .blocks_per_unit = 2,
            .short_lane = 2048,
            .most_gathered = 256,
            .least_capacity = 8192,
            .sample_quads = 4096,
            .deviations = 3.5F,
            .partner_groups = 32,
            .scratch_bytes = i64{1} << 26},
    .cpu = {.task_threads = 32,
            .surveys_per_unit = 128,
            .writes_per_unit = 128,
            .task_batches = 4,
            .lane_threads = 128,
            .thread_tokens = 512,
            .blocks_per_unit = 1,
            .short_lane = 512,
            .most_gathered = 256,
            .least_capacity = 8192,
            .sample_quads = 4096,
            .deviations = 3.5F,
            .partner_groups = 32,
            .scratch_bytes = i64{1} << 26},
    // Without a margin the bracket often misses, and so small a list often overflows.
    .miniature = {.task_threads = 32,
                  .surveys_per_unit = 1,
                  .writes_per_unit = 1,
                  .task_batches = 2,
                  .lane_threads = 64,
                  .thread_tokens = 64,
                  .blocks_per_unit = 16,
                  .short_lane = 256,
                  .most_gathered = 8,
                  .least_capacity = 64,
                  .sample_quads = 64,
                  .deviations = 0,
                  .partner_groups = 2,
                  .scratch_bytes = i64{1} << 17}};

}  // namespace lanesort::detail
