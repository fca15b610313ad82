#pragma once

#include "common/profile.hpp"

namespace lanesort::detail {

// The device's own limits lower any of these.
struct sort_tuning {
  u32 network_length;   // the longest lane that is sorted in registers
  u32 network_threads;  // of a block; a power of two
  u32 lane_threads;     // the largest block that sorts a whole lane on the chip
  u32 bucket_threads;   // the largest block that sorts buckets
  u32 reorder_threads;
  u32 bucket_bits;   // of one partition pass
  u32 chunk_bits;    // a chunk has 2^chunk_bits tiles, in a sort that fills the device
  u32 oversampling;  // samples for each bucket; a quarter of them serve a sort that leaves the device idle
  u32 curve_cells;
  u32 small_bucket;  // a sort that leaves the device idle splits buckets that are larger
  u32 paired_bits;   // passes of this many bits keep 4-byte keys and values side by side
  u32 bitonic_tile_bits;
  bool serial;  // long lanes are radix sorted by threads that each take a chunk alone
};

inline constexpr tuning_table<sort_tuning> sort_tunings{
    .hopper = {256, 128, 1024, 512, 512, 8, 2, 32, 1024, 2048, 7, 11, false},
    .nvidia = {256, 128, 512, 512, 256, 8, 2, 32, 1024, 2048, 7, 11, false},
    .gpu = {128, 128, 256, 256, 256, 8, 2, 32, 512, 2048, 7, 10, false},
    .cpu = {16, 32, 64, 64, 32, 8, 0, 32, 0, 2048, 7, 10, true},
    .miniature = {64, 32, 32, 32, 32, 2, 1, 4, 16, 128, 2, 6, false},
};

}  // namespace lanesort::detail
