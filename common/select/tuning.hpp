#pragma once

#include "common/runtime/profile.hpp"

namespace lanesort::detail {

struct top_k_tuning {
  u32 unit_threads;  // how many keep one compute unit busy

  // top_k_network
  u32 network_length;        // the longest lane
  u32 light_network_length;  // the same for a k of up to 4
  u32 network_threads;
  u32 network_thread_keys;  // of a lane's keys, for each thread of its team while there are lanes enough
  u32 most_light_keys = 1U << 21;  // of a call in which longer dense lanes take it for a k of up to 4
  u32 least_across_keys = 200000;  // of a call in which longer lanes on an outer axis take it for a greater k

  // top_k_filter
  u32 min_threads;  // of a block with a long chunk
  u32 max_threads;
  u32 least_thread_keys;        // of a chunk's keys, for each thread
  u32 shared_per_thread;        // in bytes; more would leave a compute unit short of threads
  u32 round_cost;               // the keys that a block gets through in the time that a second round takes
  u32 saturating_bytes;         // whole lanes keep memory busy once lanes * key bytes reaches this
  u32 saturating_narrow_bytes;  // the same for keys of one or two bytes
  u32 min_chunk;
  u32 chunks_per_unit;  // when lanes are split
  u32 samples_per_thread;
  u32 cheap_candidates;    // this many a thread cost less than another pass over the sample
  u32 deviations;          // the margin of a sampled bound, in standard deviations
  u32 crowd;               // the most candidates in one bin that are ranked by comparing all pairs
  u32 most_groups;         // whose leaders give a bound; each leader is compared with all others
  u32 led_thread_keys;     // a chunk with up to this many keys a thread takes its leaders from all of them
  u32 led_thread_vectors;  // and so does one with up to this many vectors a thread

  // top_k_merge
  u32 merge_blocks;  // the most for each compute unit

  // The radix select
  u32 min_radix_chunk;
  u32 radix_threads = 512;
  u32 table_keys = ~0U;  // the most that one table of 32-bit totals counts

  // Whole lanes are sorted for a k of a third of their keys or more, but not below this k, as that takes
  // scratch. A call with few keys is also sorted for any k above `most_ranked_k`, since one block takes
  // longer to rank that many.
  u32 least_sorted_k = 2049;
  u32 most_ranked_k = 6144;
  u32 most_sorted_bytes = 1U << 22;

  // A large batch of short lanes is sorted for a k of a quarter of their keys, or a third of 8-byte ones.
  u32 longest_batch_sorted = 4096;
  u32 least_batch_sorted = 400000;  // keys in all, which repay the launches of the copies

  // Keys that lie this far apart, with other lanes between them, are transposed first. That repays its launch
  // in lanes of this length, or in a call of this many keys.
  u32 transposed_stride = 8;
  u32 transposed_length = 6000;
  u32 transposed_keys = 1U << 20;

  // For a k this large, lanes of this length are copied first if there are any gaps between their keys.
  u32 least_packed_k = 1024;
  u32 least_packed_length = 32768;

  // Where the filter would leave three quarters of the compute units idle, its chunks may be this long. A
  // block whose sample misleads reads its chunk five times or more, so the radix select takes longer ones.
  u32 longest_idling_chunk = 1U << 17;
};

inline constexpr top_k_tuning nvidia_top_k{.unit_threads = 1024,
                                           .network_length = 1024,
                                           .light_network_length = 6144,
                                           .network_threads = 128,
                                           .network_thread_keys = 32,
                                           .min_threads = 256,
                                           .max_threads = 1024,
                                           .least_thread_keys = 8,
                                           .shared_per_thread = 200,
                                           .round_cost = 49152,
                                           .saturating_bytes = 264,
                                           .saturating_narrow_bytes = 176,
                                           .min_chunk = 4096,
                                           .chunks_per_unit = 1,
                                           .samples_per_thread = 2,
                                           .cheap_candidates = 2,
                                           .deviations = 4,
                                           .crowd = 256,
                                           .most_groups = 64,
                                           .led_thread_keys = 16,
                                           .led_thread_vectors = 16,
                                           .merge_blocks = 16,
                                           .min_radix_chunk = 4096};

inline constexpr top_k_tuning cautious_top_k{.unit_threads = 512,
                                             .network_length = 4096,
                                             .light_network_length = 4096,
                                             .network_threads = 64,
                                             .network_thread_keys = 32,
                                             .min_threads = 128,
                                             .max_threads = 256,
                                             .least_thread_keys = 8,
                                             .shared_per_thread = 256,
                                             .round_cost = 16384,
                                             .saturating_bytes = 128,
                                             .saturating_narrow_bytes = 128,
                                             .min_chunk = 4096,
                                             .chunks_per_unit = 2,
                                             .samples_per_thread = 4,
                                             .cheap_candidates = 2,
                                             .deviations = 4,
                                             .crowd = 256,
                                             .most_groups = 64,
                                             .led_thread_keys = 16,
                                             .led_thread_vectors = 16,
                                             .merge_blocks = 16,
                                             .min_radix_chunk = 8192};

// A CPU's top-k is serial, so these serve its segmented top-k, and a large k of its very longest lanes.
inline constexpr top_k_tuning cpu_top_k = [] {
  top_k_tuning tuning = cautious_top_k;
  tuning.unit_threads = 32;
  tuning.max_threads = 256;
  tuning.shared_per_thread = 4096;
  tuning.samples_per_thread = 16;
  tuning.radix_threads = 64;
  tuning.most_sorted_bytes = 0;
  tuning.longest_batch_sorted = 0;
  return tuning;
}();

inline constexpr tuning_table<top_k_tuning> top_k_tunings{
    .hopper = nvidia_top_k,
    .nvidia = nvidia_top_k,
    .gpu = cautious_top_k,
    .cpu = cpu_top_k,
    // Without a margin about every second sample misleads, so the exact select runs on ordinary data.
    .miniature = {.unit_threads = 256,
                  .network_length = 64,
                  .light_network_length = 100,
                  .network_threads = 32,
                  .network_thread_keys = 8,
                  .most_light_keys = 3000,
                  .least_across_keys = 2000,
                  .min_threads = 32,
                  .max_threads = 64,
                  .least_thread_keys = 4,
                  .shared_per_thread = 72,
                  .round_cost = 300,
                  .saturating_bytes = 256,
                  .saturating_narrow_bytes = 256,
                  .min_chunk = 128,
                  .chunks_per_unit = 16,
                  .samples_per_thread = 1,
                  .cheap_candidates = 1,
                  .deviations = 0,
                  .crowd = 24,
                  .most_groups = 64,
                  .led_thread_keys = 8,
                  .led_thread_vectors = 8,
                  .merge_blocks = 16,
                  .min_radix_chunk = 256,
                  .radix_threads = 64,
                  .table_keys = 1000,
                  .longest_batch_sorted = 60,
                  .least_batch_sorted = 1000,
                  .transposed_stride = 4,
                  .transposed_length = 300,
                  .transposed_keys = 5000,
                  .least_packed_k = 100,
                  .least_packed_length = 1000}};

// The defaults are measured on PoCL, with an AMD EPYC.
struct serial_top_k_tuning {
  u32 stretch = 256;             // the keys that are turned into words at a time
  u32 least_surplus = 64;        // candidates are thinned out when they exceed k by this many, and by k
  u32 most_candidates = 32768;   // in shared memory, whose size may lower it
  u32 block_keys = 65536;        // enough to repay the start of a block
  u32 least_chunk = 131072;      // a shorter one is read before a second round could be launched
  u32 chunk_keys_a_result = 64;  // a chunk has at least this many keys for each of its k results
};

inline constexpr serial_tuning_table<serial_top_k_tuning> serial_top_k_tunings{
    .cpu = {},
    .miniature = {.stretch = 70,
                  .least_surplus = 8,
                  .most_candidates = 300,
                  .block_keys = 160,
                  .least_chunk = 200,
                  .chunk_keys_a_result = 4}};

}  // namespace lanesort::detail
