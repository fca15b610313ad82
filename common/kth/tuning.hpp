#pragma once

#include "common/runtime/profile.hpp"

namespace lanesort::detail {

// The defaults suit NVIDIA's GPUs. The device's own limits lower any of these.
struct kth_tuning {
  u32 unit_threads = 1024;  // how many keep one compute unit busy

  u32 network_length = 512;   // the longest lane that is sorted in registers
  u32 network_threads = 128;  // a power of two
  u32 deep_length = 33;       // from here on, a thread takes twice as many 4-byte keys, if no index is wanted
  u32 block_threads = 1024;   // the largest block that holds a whole lane, or a sample
  u32 stream_threads = 256;   // of a block that reads tile after tile; a power of two

  // A sample has about one key in `keys_a_sample`, but at most `usual_samples` keys or one in
  // `most_keys_a_sample`, whichever is more. A larger one narrows the brackets, but one block must load and
  // search it. It is read in runs of neighbouring keys.
  u32 keys_a_sample = 16;
  u32 usual_samples = 8192;
  u32 most_keys_a_sample = 8192;
  u32 bytes_a_run = 1024;  // of the lane, for each run of its sample: a run costs 64 bytes of traffic
  u32 usual_runs = 2048;
  // The margin of a bracket, in standard deviations. One miss in a batch holds up the launch, and neighbours
  // in a run are often alike.
  float deviations = 4.5F;

  u32 sieve_bytes = 55296;  // of shared memory for a block of the sieve, four of which share a multiprocessor
  u32 stage_bytes = 47104;  // the most of those for candidates, which leaves the cache room for loads
  u32 copying_entries = 3;  // from this many entries on (at least 2), the sieve copies its tile there too
  u32 chunk_tiles = 8;      // the most tiles of a block of the sieve; more leave the device idle at the end

  // After a bracket has missed, one block searches the whole lane if that has at most `lone_length` keys, or
  // if there are at least `lone_lanes` lanes for each compute unit. Otherwise many blocks do, in launches of
  // kth_round.
  u32 lone_length = 1U << 18;
  u32 lone_lanes = 8;

  // Beyond this many quantiles a sort is faster: of lanes that a block holds, and of longer ones.
  u32 most_short_quantiles = 12;
  u32 most_long_quantiles = 30;
};

inline constexpr tuning_table<kth_tuning> kth_tunings{
    .hopper = {},
    .nvidia = {.sieve_bytes = 24576},
    .gpu = {.unit_threads = 512,
            .network_length = 128,
            .deep_length = ~0U,
            .block_threads = 256,
            .sieve_bytes = 24576},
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
                  .bytes_a_run = 256,
                  .deviations = 1,
                  .stage_bytes = 1024,
                  .chunk_tiles = 2,
                  .lone_length = 4000,
                  .lone_lanes = 1024},
};

}  // namespace lanesort::detail
