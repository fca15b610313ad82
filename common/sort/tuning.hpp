#pragma once

#include "common/profile.hpp"

namespace lanesort::detail {

// The defaults are the cautious row. The device's own limits lower any of these.
struct sort_tuning {
  u32 network_length = 128;   // the longest lane that is sorted in registers
  u32 network_threads = 128;  // of a block; a power of two
  u32 lane_threads = 256;     // the largest block that sorts a whole lane on the chip
  u32 bucket_threads = 256;   // the largest block that sorts buckets
  u32 reorder_threads = 256;
  u32 bucket_bits = 8;    // of one partition pass
  u32 cheap_bits = 5;     // a pass of no more searches its splitters faster than it would load a curve
  u32 chunk_bits = 2;     // a chunk has 2^chunk_bits tiles, in a sort that fills the device
  u32 oversampling = 32;  // samples for each bucket; a sort that leaves the device idle takes a quarter
  u32 curve_cells = 512;
  u32 small_bucket = 2048;  // a sort that leaves the device idle splits buckets that are larger
  u32 paired_bits = 7;      // passes of this many bits keep 4-byte keys and values side by side
  u32 deep_length = ~0U;    // lanes this long take `deep_reorder_items`
  u32 bitonic_tile_bits = 10;
  bool serial = false;  // long lanes are radix sorted by threads that each take a chunk alone
};

// Only the Hopper row is measured. There, two blocks of 512 threads on a multiprocessor beat one of 1,024 and
// three of 384, in `reorder` and in the buckets' sort alike.
inline constexpr tuning_table<sort_tuning> sort_tunings{
    .hopper = {.network_length = 256,
               .lane_threads = 1024,
               .bucket_threads = 512,
               .reorder_threads = 512,
               .curve_cells = 1024,
               .deep_length = 1U << 23,
               .bitonic_tile_bits = 11},
    .nvidia = {.network_length = 256,
               .lane_threads = 512,
               .bucket_threads = 512,
               .curve_cells = 1024,
               .bitonic_tile_bits = 11},
    .gpu = {},
    .cpu =
        {.network_length = 16, .network_threads = 32, .lane_threads = 64, .bucket_bits = 11, .serial = true},
    .miniature = {.network_length = 64,
                  .network_threads = 32,
                  .lane_threads = 32,
                  .bucket_threads = 32,
                  .reorder_threads = 32,
                  .bucket_bits = 2,
                  .cheap_bits = 1,
                  .chunk_bits = 1,
                  .oversampling = 4,
                  .curve_cells = 16,
                  .small_bucket = 128,
                  .paired_bits = 2,
                  .deep_length = 6000,
                  .bitonic_tile_bits = 6},
};

}  // namespace lanesort::detail
