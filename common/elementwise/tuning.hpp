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
  // Whether `map_costs` may choose to read a larger one in the output's order, and to gather no vectors from
  // an input with gaps.
  bool weighs_flat_launch = false;
  // Of the indices and offsets of one launch, which the kernel computes in 32 bits.
  u64 launch_limit = 1 << 30;
};

inline constexpr tuning_table<map_tuning> map_tunings{
    .hopper = {.most_unturned_bytes = 16384, .weighs_flat_launch = true},
    .nvidia = {.weighs_flat_launch = true},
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

// The time of a launch is estimated in the cache lines that its blocks touch. These are the other costs in
// that unit. They are fitted to the times of 5,500 permuted additions on an H200, each run in every way.
inline constexpr struct {
  float warp_line = 0.5F;  // a line that one access of a warp touches
  // The instructions of one access: to an element, to a vector, and to a place of a tile, which may be empty.
  float element = 0.33F;
  float vector = 0.96F;
  float tile_slot = 0.48F;
} map_costs;

}  // namespace lanesort::detail
