#pragma once

#include "common/runtime/profile.hpp"

namespace lanesort::detail {

// The defaults suit NVIDIA's GPUs. The device's own limits lower any of these.
struct kth_tuning {
  u32 unit_threads = 1024;  // how many keep one compute unit busy

  u32 network_length = 512;   // the longest lane that is sorted in registers
  u32 network_threads = 128;  // a power of two
  u32 block_threads = 1024;   // the largest block that holds a whole lane, or a sample
  u32 stream_threads = 256;   // of a block that reads tile after tile; a power of two

  // A sample has up to one key in `keys_a_sample`, and up to `usual_samples` unless that is below one key in
  // `most_keys_a_sample`. A larger one narrows the brackets, but one block must load and search it.
  u32 keys_a_sample = 16;
  u32 usual_samples = 8192;
  u32 most_keys_a_sample = 8192;
  u32 bytes_a_run = 1024;  // of the lane, for each run of its sample: a run costs 64 bytes of traffic
  u32 usual_runs = 4096;
  // The margin of a bracket, in standard deviations. One miss in a batch holds up the launch, and neighbours
  // in a run are often alike.
  float deviations = 4.5F;

  u32 stage_bytes = 47104;  // of a block of the sieve, four of which share a multiprocessor
  u32 chunk_tiles = 8;      // the most that it takes; more leave the device idle at the end

  // One block searches a lane of up to this length after a miss, and longer ones too among this many lanes
  // for each compute unit. Otherwise the search is spread over rounds.
  u32 lone_length = 1U << 18;
  u32 lone_lanes = 8;

  // Beyond this many quantiles a sort is faster: of lanes that a block holds, and of longer ones.
  u32 most_short_quantiles = 12;
  u32 most_long_quantiles = 30;
};

inline constexpr tuning_table<kth_tuning> kth_tunings{
    .hopper = {},
    .nvidia = {.stage_bytes = 24576},
    .gpu = {.unit_threads = 512, .network_length = 128, .block_threads = 256, .stage_bytes = 24576},
    .cpu = {.unit_threads = 64,
            .network_length = 32,
            .network_threads = 32,
            .block_threads = 256,
            .stream_threads = 32,
            .chunk_tiles = 64,
            .lone_lanes = 1},
    // With so small a margin many brackets miss, and the stages overflow.
    .miniature = {.unit_threads = 64,
                  .network_length = 64,
                  .network_threads = 32,
                  .block_threads = 64,
                  .stream_threads = 32,
                  .keys_a_sample = 16,
                  .bytes_a_run = 256,
                  .deviations = 1,
                  .stage_bytes = 1024,
                  .chunk_tiles = 2,
                  .lone_length = 4000,
                  .lone_lanes = 1024},
};

}  // namespace lanesort::detail
