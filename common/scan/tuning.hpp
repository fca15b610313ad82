#pragma once

#include "common/runtime/profile.hpp"

namespace lanesort::detail {

// The defaults are cautious values for an unknown GPU. Only the Hopper row is measured.
struct cumsum_tuning {
  u32 threads = 256;        // of a block; a power of two
  u32 window_bytes = 68;    // the most shared memory for a thread's numbers
  u32 stretch_bytes = 128;  // what neighbouring threads should read in one piece, across lanes
  u32 chunks_a_unit = 4;    // blocks for each compute unit, where strips are so few that they are cut up
};

inline constexpr tuning_table<cumsum_tuning> cumsum_tunings{
    .hopper = {.window_bytes = 164},
    .nvidia = {.window_bytes = 104},
    .gpu = {},
    .cpu = {.threads = 32, .window_bytes = 136, .stretch_bytes = 64},
    .miniature = {.threads = 64, .window_bytes = 12, .stretch_bytes = 16},
};

}  // namespace lanesort::detail
