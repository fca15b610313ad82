#pragma once

#include "common/runtime/profile.hpp"

namespace lanesort::detail {

// The defaults are the cautious row. The device's own limits lower any of these.
struct sort_tuning {
  // From this many on, lanes of one key are copied. Fewer are sorted in less time than two copies take to
  // launch.
  u32 least_copied_lanes = 1U << 16;
  u32 network_length = 128;   // the longest lane that is sorted in registers
  u32 network_threads = 128;  // of a block; a power of two
  // In a small call, each key of a lane up to this length is compared with all the others instead.
  u32 ranked_length = 128;
  // A call is that small if each compute unit then has no more work than this many comparisons.
  u32 ranked_pairs = 200000;
  u32 lane_threads = 256;  // the largest block that sorts a whole lane on the chip
  // A lane of two tiles is sorted in two parts that are then merged, unless a tile has more keys than this.
  // Larger tiles sort so slowly that a partition pass is faster.
  u32 two_part_tile = 13056;
  u32 quickly_sorted_tile = 12288;  // With larger tiles, that takes several waves of lanes to pay.
  // A few lanes of at most 8 bits that are longer than this are radix sorted, although they fit a tile.
  u32 spread_length = 9216;
  u32 bucket_threads = 256;       // the largest block that sorts buckets
  u32 reorder_threads = 256;      // a larger tile writes longer runs to each bucket
  u32 least_written_bytes = 256;  // Blocks of 256 threads are faster if they write this much to each bucket.
  u32 bucket_bits = 8;            // of one partition pass
  // A pass with up to 2^cheap_bits buckets never classifies by a curve: searching so few splitters is faster
  // than loading the curve into each block.
  u32 cheap_bits = 5;
  // A lane that would fill the tiles of one partition pass to over a third takes many samples or a second
  // pass. With tiles this small, and up to this many keys for each compute unit, a radix sort of 4-byte keys
  // with a payload is then as fast.
  u32 small_tile = 6144;
  u32 small_radix_keys = 16384;
  // Up to this many bytes moved in all passes, for each compute unit, a radix sort whose blocks wait for each
  // other is about as fast as one of many slow launches, and does not depend on the speed of the host.
  u32 listed_radix_bytes = 400000;
  // In a radix sort of up to this many tiles in a lane, they add up the counts themselves sooner than a
  // launch would.
  u32 summed_chunks = 64;
  u32 chunk_bits = 2;          // a chunk has 2^chunk_bits tiles, in a sort that fills the device
  u32 oversampling = 32;       // samples for each bucket; a sort that leaves the device idle takes a quarter
  u32 curve_cells = 512;       // more follow the keys' density better, and take longer to load
  u32 small_bucket = 2048;     // a sort that leaves the device idle splits buckets that are larger
  u32 paired_bits = 7;         // passes of this many bits keep 4-byte keys and values side by side
  u32 deep_length = ~0U;       // lanes this long take `deep_reorder_items`
  u32 bitonic_tile_bits = 10;  // the steps within a tile of this size share a launch
  u32 oversize_threads = 256;  // of a block that works on buckets that exceed a tile
  // The radix sort of such buckets takes smaller blocks for few keys. Below this size they would be so many
  // that adding up their counts took longer than moving the keys.
  u32 least_radix_threads = 512;
  // A merge pass moves a bucket as a radix pass does, so a bucket of more tiles than this is radix sorted
  // instead.
  u32 merged_tiles = 4;
  // The radix sort takes a launch even when it has no work. Lanes up to this length do without, as their few
  // merge passes take little longer than it would.
  u32 merged_length = 160000;
  u32 merged_words_length = 900000;  // The same for keys alone, which merge faster,
  u32 merged_wide_length = 1600000;  // and for keys of 8 bytes, whose radix sort takes twice as long.
  // Where launches are quick, the worst case of keys alone has room for more merges.
  u32 quickly_merged_words_length = 1120000;
  // Up to this many keys for each compute unit, a sort's time is mostly the latency of its steps. If the
  // radix sort has any bucket then, it takes all, so that nothing waits for merges too.
  u32 radix_takes_all_keys = 16384;
  // Up to this many bytes of keys and payload stay in the cache, where it does not matter which tiles the
  // radix sort moves at one time. A pass then takes one step less.
  u32 cached_bytes = 40U << 20;
  // A few interleaved lanes are copied apart if reading them in place would fetch about this many keys in
  // vain.
  u32 staged_keys = 1U << 23;
  // Up to this many keys in all, the copies' launches take longer than they save. Long lanes give the
  // reading to few blocks, so the count includes 16 lanes more than there are.
  u32 most_unstaged_keys = 5U << 16;
  bool serial = false;  // the threads of a radix sort each take a chunk alone
};

// Only the Hopper row is measured. There, two blocks of 512 threads on a multiprocessor beat one of 1,024 and
// three of 384, in the buckets' sort and in a `reorder` whose writes are short.
inline constexpr tuning_table<sort_tuning> sort_tunings{
    .hopper = {.network_length = 256,
               .ranked_length = 256,
               .lane_threads = 1024,
               .bucket_threads = 512,
               .reorder_threads = 512,
               .curve_cells = 1024,
               .deep_length = 1U << 23,
               .bitonic_tile_bits = 11,
               .oversize_threads = 1024},
    .nvidia = {.network_length = 256,
               .ranked_length = 256,
               .lane_threads = 512,
               .bucket_threads = 512,
               .curve_cells = 1024,
               .bitonic_tile_bits = 11,
               .oversize_threads = 512},
    .gpu = {},
    .cpu =
        {.ranked_length = 0, .bucket_bits = 11, .listed_radix_bytes = 0, .staged_keys = ~0U, .serial = true},
    .miniature = {.least_copied_lanes = 100,
                  .network_length = 64,
                  .network_threads = 32,
                  .ranked_length = 3,
                  .lane_threads = 32,
                  .two_part_tile = 0,
                  .bucket_threads = 32,
                  .reorder_threads = 32,
                  .bucket_bits = 2,
                  .cheap_bits = 1,
                  .small_radix_keys = 0,
                  .listed_radix_bytes = 0,
                  .chunk_bits = 1,
                  .oversampling = 4,
                  .curve_cells = 16,
                  .small_bucket = 128,
                  .paired_bits = 2,
                  .deep_length = 6000,
                  .bitonic_tile_bits = 6,
                  .oversize_threads = 64,
                  .merged_length = 2500,
                  .merged_words_length = 2500,
                  .merged_wide_length = 2500,
                  .quickly_merged_words_length = 2500,
                  .radix_takes_all_keys = 2000,
                  .cached_bytes = 100000,
                  .staged_keys = 20000,
                  .most_unstaged_keys = 0},
};

// The defaults suit NVIDIA's GPUs, and are measured on Hopper.
struct regular_sort_tuning {
  // The most keys for each compute unit. This sort takes three launches where the sample sort takes up to
  // seven, but it sorts each key twice.
  u32 most_keys = 4096;
  // The same where the sample sort would take all seven, and its worst case would wait for the last of them.
  u32 most_keys_of_long_lanes = 9000;
  u32 most_keys_with_quick_launches = 512;
  u32 longest_for_block = 12000;  // With quick launches, it beats one block on a longer lane.
  u32 least_run = 1024;           // Shorter runs end no sooner, and each has to be searched.
  u32 least_pair = 512;           // of buckets, in keys
  u32 bucket_samples = 16;        // With fewer the buckets are uneven, and the launch waits for the longest.
};

inline constexpr tuning_table<regular_sort_tuning> regular_sort_tunings{
    .hopper = {},
    .nvidia = {},
    .gpu = {},
    .cpu = {.most_keys = 0, .most_keys_of_long_lanes = 0},
    .miniature = {.most_keys = 0, .most_keys_of_long_lanes = 0, .most_keys_with_quick_launches = 0}};

// CUB's radix sort makes each pass in one launch, and lanesort's in three, but CUB takes longer to start.
struct cub_sort_tuning {
  u32 least_bytes = 20U << 20;  // of the keys and values of a lane that CUB sorts; measured on Hopper
};

inline constexpr tuning_table<cub_sort_tuning> cub_sort_tunings{
    .hopper = {}, .nvidia = {}, .gpu = {}, .cpu = {}, .miniature = {.least_bytes = 4000}};

// The defaults are measured on PoCL, with an AMD EPYC.
struct serial_sort_tuning {
  u32 longest_tile = 32768;      // shared memory may lower it
  u32 least_split = 16384;       // a shorter lane is sorted before a merge on several cores could be launched
  u32 piece = 4096;              // of a merge; its words and their order stay in the nearest cache
  u32 block_keys = 32768;        // enough to repay the start of a block
  u32 short_lanes_tile = 1024;   // the keys of short dense lanes that are loaded and moved at once
  u32 least_short_lanes = 1024;  // fewer do not repay building a program of their own
};

inline constexpr serial_tuning_table<serial_sort_tuning> serial_sort_tunings{
    .cpu = {},
    .miniature = {.longest_tile = 500,
                  .least_split = 420,
                  .piece = 70,
                  .block_keys = 160,
                  .short_lanes_tile = 40,
                  .least_short_lanes = 2}};

// The defaults suit NVIDIA's GPUs, and are measured on Hopper.
struct counting_tuning {
  // A lane must outweigh its 256 or 65,536 bins, which are cleared and scanned whatever its length.
  u32 least_narrow_length = 4096;
  u32 least_wide_length = 196608;
  // The keys of 16 bits for each compute unit, beyond half of `least_wide_length` in each lane. A radix sort
  // of fewer ends before the bins are scanned.
  u32 least_wide_keys = 24576;
  // Bins that exceed shared memory are counted in slices. Each reads the keys again, so with more than this
  // many a radix sort is faster.
  u32 most_slices = 8;
  u32 most_slice_bins = 65536;
  u32 threads = 1024;  // of a block that counts or scans; with 1, it counts in global memory without atomics
  u32 least_chunk = 16384;    // the keys that repay a block for clearing and adding its bins
  u32 table_keys = 1U << 31;  // the most that one table of 32-bit bins counts
  u32 tile_bytes = 65536;     // that a block writes, which repay its search for the first run
};

inline constexpr tuning_table<counting_tuning> counting_tunings{
    .hopper = {},
    .nvidia = {},
    .gpu = {.threads = 256, .least_chunk = 32768},
    .cpu = {.least_narrow_length = 2048,
            .least_wide_length = 262144,
            .least_wide_keys = 0,
            .most_slices = 1,
            .threads = 1,
            .least_chunk = 262144,
            .tile_bytes = 262144},
    .miniature = {.least_narrow_length = 1500,
                  .least_wide_length = 4500,
                  .least_wide_keys = 0,
                  .most_slices = 20,
                  .most_slice_bins = 25000,
                  .threads = 32,
                  .least_chunk = 256,
                  .table_keys = 1024,
                  .tile_bytes = 512},
};

// The defaults suit NVIDIA's GPUs, and are measured on Hopper.
struct segmented_tuning {
  // Teams have up to 2^(team_sizes - 1) threads. Without sub-groups each doubling costs barriers, so there
  // are fewer.
  u32 team_sizes = 6;
  u32 short_threads = 32;  // of a block that sorts short segments; a small one leaves fewer teams idle
  u32 tile_threads = 512;  // of the largest block that sorts a tile, as in `sort_tuning::bucket_threads`
  // The threads that are launched for each multiprocessor to go through a list, and so fill it.
  u32 threads_a_unit = 2048;
  u32 block_offsets = 4096;  // one block searches this many for a descent sooner than another launch starts
};

inline constexpr tuning_table<segmented_tuning> segmented_tunings{
    .hopper = {},
    .nvidia = {},
    .gpu = {.team_sizes = 5, .short_threads = 64, .tile_threads = 256},
    .cpu = {.team_sizes = 3, .tile_threads = 128, .threads_a_unit = 256, .block_offsets = 65536},
    .miniature = {.team_sizes = 3, .tile_threads = 64, .threads_a_unit = 32, .block_offsets = 128},
};

// The defaults suit NVIDIA's GPUs, and are measured on Hopper.
struct merge_tuning {
  u32 threads = 256;  // of a block that merges a tile; the kernel is built for no more
  // Threads search for their own places of the output in lanes up to this length, which would leave most of a
  // tile empty, and in a call of so few keys that a second launch would take longer.
  u32 short_length = 64;
  u32 few_keys = 1 << 16;
};

inline constexpr tuning_table<merge_tuning> merge_tunings{
    .hopper = {},
    .nvidia = {},
    .gpu = {},
    .cpu = {.threads = 128, .few_keys = 0},
    .miniature = {.threads = 32, .short_length = 16, .few_keys = 0},
};

}  // namespace lanesort::detail
