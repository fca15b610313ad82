#pragma once

#include "common/runtime/profile.hpp"

namespace lanesort::detail {

// The defaults are the cautious row. Only the Hopper row is measured.
struct map_tuning {
  // Of a block. The kernels are built for four such blocks on a multiprocessor.
  u32 threads = 256;
  // An output that starts or ends off a 16-byte boundary needs up to two more launches for those ends if the
  // rest is to move in wide accesses. That pays from this many elements on, and later where memory is faster.
  u64 least_ragged = 1 << 21;
  // Of the indices and offsets of one launch, which the kernel computes in 32 bits.
  u64 launch_limit = 1 << 30;
};

inline constexpr tuning_table<map_tuning> map_tunings{
    .hopper = {.least_ragged = 1 << 22},
    .nvidia = {},
    .gpu = {},
    .cpu = {.threads = 128, .least_ragged = 1 << 16},
    .miniature = {.threads = 32, .least_ragged = 64, .launch_limit = 1 << 18},
};

}  // namespace lanesort::detail
