#pragma once

#include "common/runtime/profile.hpp"

namespace lanesort::detail {

// The defaults are the cautious row. Only the Hopper row is measured.
struct map_tuning {
  // Of a block. The kernels are built for four such blocks on a multiprocessor.
  u32 threads = 256;
  // A smaller launch ends sooner if its threads have less to do: it moves no vectors, gathers none from
  // scattered elements, and transposes no tiles.
  u32 least_wide = 1 << 18;
  u32 least_gathered = 3 << 17;
  u32 least_tiled = 1 << 18;
  // Up to this many accesses for each compute unit, each gets a thread of its own, in blocks of
  // `small_threads`.
  u32 small_elements = 2048;
  u32 small_vectors = 4096;
  u32 small_threads = 128;
  // An input that spans no more than this is quick to read in any order.
  i64 most_unturned_bytes = 1024;
  // So is one that fetches no more than this many bytes for each element, or hardly more than it uses. With 0
  // none is.
  i64 cheap_fetch = 0;
  // Of the indices and offsets of one launch, which the kernel computes in 32 bits.
  u64 launch_limit = 1 << 30;
};

inline constexpr tuning_table<map_tuning> map_tunings{
    .hopper = {.most_unturned_bytes = 16384, .cheap_fetch = 5},
    .nvidia = {.cheap_fetch = 5},
    .gpu = {},
    .cpu = {.threads = 128,
            .least_wide = 0,
            .least_gathered = 0,
            .least_tiled = 0,
            .small_elements = 0,
            .small_vectors = 0},
    .miniature = {.threads = 32,
                  .least_wide = 0,
                  .least_gathered = 0,
                  .least_tiled = 0,
                  .small_elements = 16,
                  .small_vectors = 16,
                  .most_unturned_bytes = 0,
                  .launch_limit = 1 << 18},
};

}  // namespace lanesort::detail
