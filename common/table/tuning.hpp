#pragma once

#include "common/runtime/profile.hpp"

namespace lanesort::detail {

// The defaults suit NVIDIA's GPUs. The device's own limits lower any of these.
struct table_tuning {
  u32 threads = 256;     // of a block that finds runs or reads columns
  u32 unit_blocks = 16;  // such blocks for each multiprocessor, where they loop over the rows
  // From this many rows on, `order_by` with a limit first narrows the table down to some groups of rows. With
  // fewer, packing all rows takes less time than the extra launches.
  u32 grouped_rows = 1U << 21;
  // From this many rows on, `order_by` tries numbered keys. With fewer, they save less than the launches of a
  // second sort cost.
  u32 numbered_rows = 1U << 25;
  u32 sampled_rows = 1U << 14;  // that are measured first
  // `unique` tries a hash table (a tally) from this many keys on. With fewer, most of the sort's time is its
  // launches, which still run after a tally has worked.
  u32 tallied_keys = 1U << 23;
  u32 tally_bits = 13;      // a tally has 2^tally_bits slots
  u32 wide_threads = 1024;  // of a block of tally_keys or scatter_inverse
  // From this many keys on, the inverse is written in order, 2^window_bits entries to a block.
  u32 grouped_inverse = 1U << 21;
  u32 window_bits = 14;
  u32 group_threads = 512;  // of a block that groups the entries into such windows
  u32 group_bits = 8;       // the most by which one pass groups them
  u32 tiles_ahead = 2;      // how far ahead a block that finds runs prefetches, in tiles per multiprocessor
};

inline constexpr tuning_table<table_tuning> table_tunings{
    .hopper = {},
    .nvidia = {},
    .gpu = {.grouped_rows = 1U << 20, .wide_threads = 256, .group_threads = 256},
    .cpu = {.threads = 64,
            .unit_blocks = 4,
            .grouped_rows = 1U << 16,
            .numbered_rows = ~0U,
            .tallied_keys = ~0U,
            .grouped_inverse = ~0U},
    .miniature = {.threads = 64,
                  .unit_blocks = 1,
                  .grouped_rows = 1000,
                  .numbered_rows = 2000,
                  .sampled_rows = 50,
                  .tallied_keys = 2000,
                  .tally_bits = 6,
                  .wide_threads = 64,
                  .grouped_inverse = 3000,
                  .window_bits = 9,
                  .group_bits = 2},
};

}  // namespace lanesort::detail
