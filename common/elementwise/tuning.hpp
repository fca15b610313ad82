#pragma once

#include "common/runtime/profile.hpp"

namespace lanesort::detail {

// The defaults are the cautious row. Only the Hopper row is measured.
struct map_tuning {
  // Of a block. The kernels are built for four such blocks on a multiprocessor.
  u32 threads = 256;
  // A smaller launch ends sooner if its threads have less to do: it neither gathers vectors from scattered
  // elements, nor transposes tiles.
  u32 least_gathered = 1 << 20;
  u32 least_tiled = 1 << 18;
  // Of the indices and offsets of one launch, which the kernel computes in 32 bits.
  u64 launch_limit = 1 << 30;
};

inline constexpr tuning_table<map_tuning> map_tunings{
    .hopper = {},
    .nvidia = {},
    .gpu = {},
    .cpu = {.threads = 128, .least_gathered = 0, .least_tiled = 0},
    .miniature = {.threads = 32, .least_gathered = 0, .least_tiled = 0, .launch_limit = 1 << 18},
};

}  // namespace lanesort::detail
