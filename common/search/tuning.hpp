#pragma once

#include "common/runtime/profile.hpp"

namespace lanesort::detail {

// The defaults are cautious values for an unknown GPU. Only the Hopper row is measured.
struct search_tuning {
  u32 threads = 256;      // of a block that descends
  u32 blocks_a_unit = 2;  // that are resident at once
  u32 top_bytes = 16384;  // the most shared memory for a block's tree
  // A lane with fewer queries, or a call with fewer in all, takes plain binary searches.
  u32 least_lane_queries = 512;
  u32 least_queries = 1 << 16;
  // An index takes a launch and a read of the keys. It is built only for this many queries in all, and if a
  // lane has at most `most_keys_a_query` keys for each query.
  u32 least_indexed_queries = 1 << 18;
  u32 most_keys_a_query = 32;
  // Leaves are twice as long if the lowest level of the index would exceed this, and so leave the cache.
  u32 cached_index_bytes = 1 << 20;
  // From this many keys and queries on, the launches that look for sorted queries cost little even if the
  // queries are not sorted.
  u32 least_near_length = 1 << 22;
  u32 near_top_bits = 11;
};

inline constexpr tuning_table<search_tuning> search_tunings{
    .hopper = {.threads = 512, .top_bytes = 65536, .cached_index_bytes = 8 << 20},
    .nvidia = {.threads = 512, .top_bytes = 32768},
    .gpu = {},
    .cpu = {.threads = 32, .least_queries = 4096},
    .miniature = {.threads = 32,
                  .top_bytes = 64,
                  .least_lane_queries = 50,
                  .least_queries = 100,
                  .least_indexed_queries = 300,
                  .cached_index_bytes = 1024,
                  .least_near_length = 1000,
                  .near_top_bits = 4},
};

}  // namespace lanesort::detail
