#pragma once

#include "common/runtime/profile.hpp"

namespace lanesort::detail {

// The defaults are the cautious row. Only the Hopper row is measured.
struct map_tuning {
  // Of a block. The kernels are built for four such blocks on a multiprocessor.
  u32 threads = 256;
  // Of the indices and offsets of one launch, which the kernel computes in 32 bits.
  u64 launch_limit = 1 << 30;
};

inline constexpr tuning_table<map_tuning> map_tunings{
    .hopper = {},
    .nvidia = {},
    .gpu = {},
    .cpu = {.threads = 128},
    .miniature = {.threads = 32, .launch_limit = 1 << 18},
};

}  // namespace lanesort::detail
