#pragma once

#include "common/runtime/profile.hpp"

namespace lanesort::detail {

// The defaults suit NVIDIA's GPUs. The teams of a segmented top-k follow `segmented_tuning`.
struct segments_tuning {
  // segmented_reduce
  u32 tile_threads = 256;
  u32 split_threads = 1024;
  u32 most_columns = 32;  // of one block
  u32 tiles_ahead = 3;    // how far ahead a block prefetches, in tiles per multiprocessor
  u32 early_tiles = 6;    // for each multiprocessor, that are prefetched while the path is split

  // compact
  u32 move_threads = 256;

  // top_k_teams. With one wave of blocks, the device idles while the last few of them finish.
  u32 team_waves = 2;
  // A block reads the chosen keys of its batch again at its end. With more bytes than this in an average
  // batch they have left the cache by then.
  u32 batch_bytes = 8192;

  // top_k_chunks
  u32 chunk_threads = 32;      // the least; a small block has the least to do for a short segment
  u32 long_segment = 4096;     // From this mean length on, a block has four times as many threads.
  u32 round_threads = 256;     // of the second round, and the most that a large k asks for
  u32 least_thread_keys = 64;  // of a part of a split segment, for each thread
  u32 most_thread_keys = 256;
  u32 keys_a_result = 64;  // a part has at least this many times k keys
};

inline constexpr tuning_table<segments_tuning> segments_tunings{
    .hopper = {},
    .nvidia = {},
    .gpu = {.split_threads = 256, .chunk_threads = 64},
    .cpu = {.tile_threads = 64,
            .split_threads = 32,
            .most_columns = 16,
            .move_threads = 64,
            .round_threads = 32,
            .least_thread_keys = 1024,
            .most_thread_keys = 1024},
    .miniature = {.tile_threads = 32,
                  .split_threads = 32,
                  .most_columns = 8,
                  .move_threads = 32,
                  .round_threads = 64,
                  .least_thread_keys = 4,
                  .most_thread_keys = 8,
                  .keys_a_result = 2},
};

}  // namespace lanesort::detail
