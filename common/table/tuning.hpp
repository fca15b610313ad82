#pragma once

#include "common/runtime/profile.hpp"

namespace lanesort::detail {

// The defaults suit NVIDIA's GPUs. The device's own limits lower any of these.
struct table_tuning {
  u32 threads = 256;     // of a block that finds runs or reads columns
  u32 unit_blocks = 16;  // such blocks for each multiprocessor, where they loop over the rows
  // A limit is selected by groups from this many rows on. Fewer are packed sooner than the further steps
  // start.
  u32 grouped_rows = 1U << 21;
  // `unique` tries a tally from this many keys on. With fewer, the launches of the sort that it spares are
  // most of that sort's time.
  u32 tallied_keys = 1U << 23;
  u32 tally_bits = 13;  // of the number of its slots
  u32 tally_threads = 1024;
  // An inverse of this many entries exceeds the cache, so its writes are first grouped by their place.
  u32 grouped_inverse = 1U << 23;
};

inline constexpr tuning_table<table_tuning> table_tunings{
    .hopper = {},
    .nvidia = {.grouped_inverse = 1U << 21},
    .gpu = {.grouped_rows = 1U << 20, .tally_threads = 256, .grouped_inverse = 1U << 21},
    .cpu = {.threads = 64,
            .unit_blocks = 4,
            .grouped_rows = 1U << 16,
            .tallied_keys = ~0U,
            .grouped_inverse = ~0U},
    .miniature = {.threads = 64,
                  .unit_blocks = 1,
                  .grouped_rows = 1000,
                  .tallied_keys = 2000,
                  .tally_bits = 6,
                  .tally_threads = 64,
                  .grouped_inverse = 3000},
};

}  // namespace lanesort::detail
