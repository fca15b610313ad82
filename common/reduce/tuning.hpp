#pragma once

#include <limits>

#include "common/runtime/profile.hpp"

namespace lanesort::detail {

struct reduce_block {
  u32 threads;
  u32 stretch_bytes;  // what neighbouring threads should read in one piece, to use whole cache lines
  u32 steps;          // the most batches of accesses in a thread's run; in a fold each adds a rounding error
};

// The defaults are the cautious row. Only the Hopper row is measured.
struct reduce_tuning {
  // Where threads exchange nothing, small blocks with short runs keep the most loads in flight.
  reduce_block stream = {.threads = 256, .stretch_bytes = 128, .steps = 2};
  // In a fold, long runs repay the tree that ends each block.
  reduce_block fold = {.threads = 256, .stretch_bytes = 128, .steps = 8};
  // A block that takes whole lanes spares a small fold its next pass, so it is as large as can be.
  reduce_block whole_lanes = {.threads = 256, .stretch_bytes = 128, .steps = 8};
  // A thread's run grows only once there is work for this many threads on each compute unit.
  u32 threads_per_unit = 1024;
  // From this many elements on, a sum may read vectors from rows that are not all aligned alike.
  u32 least_unaligned = 1 << 22;
  // From this many sums on, those that would be written far apart go through scratch and a transposing copy.
  u32 least_staged_sums = 1 << 19;
  // Lanes that a broadcast repeats are summed once, and their sums copied, if that spares this many terms.
  u32 least_repeated_terms = 3 << 20;
};

inline constexpr reduce_tuning nvidia_reduce{
    .stream = {.threads = 128, .stretch_bytes = 256, .steps = 1},
    .fold = {.threads = 256, .stretch_bytes = 256, .steps = 8},
    .whole_lanes = {.threads = 1024, .stretch_bytes = 128, .steps = 8},
    .threads_per_unit = 512};

// A core runs a block's threads one after the other, so the least block serves best.
inline constexpr reduce_block cpu_reduce_block{.threads = 32, .stretch_bytes = 64, .steps = 8};

inline constexpr tuning_table<reduce_tuning> reduce_tunings{
    .hopper = nvidia_reduce,
    .nvidia = nvidia_reduce,
    .gpu = {},
    .cpu = {.stream = cpu_reduce_block,
            .fold = cpu_reduce_block,
            .whole_lanes = cpu_reduce_block,
            .threads_per_unit = 128},
    .miniature = {.stream = {.threads = 32, .stretch_bytes = 32, .steps = 2},
                  .fold = {.threads = 32, .stretch_bytes = 32, .steps = 2},
                  .whole_lanes = {.threads = 64, .stretch_bytes = 32, .steps = 3},
                  .threads_per_unit = 32,
                  .least_unaligned = 0,
                  .least_staged_sums = 256,
                  .least_repeated_terms = 256},
};

// For the kernel that gives a team of threads a whole group of group_norm, or one of a few parts of it.
struct group_tuning {
  u32 threads = 128;  // of a block, unless its groups need more
  // A thread's run grows beyond a batch, to at most `steps`, once there is work for this many on each compute
  // unit.
  u32 threads_per_unit = 512;
  u32 steps = 4;
  u32 piece_bytes = 8;        // The team of a short group writes at least this much in one piece.
  u32 brief_accesses = 8192;  // One block makes these in less time than a second launch takes.
  // Vectors leave a small call too few threads, unless its groups are long.
  i64 least_wide_elements = 1 << 18;
  u64 least_wide_length = 1024;
  // From this many elements on, the passes of a fold are faster on large groups whose channels are long. They
  // are also faster, from three times as many on, on 16-bit floats that only they can move in vectors.
  i64 least_folded_elements = 1 << 19;
  u64 long_channel = 512;
  u64 large_block = 1 << 15;  // in elements
  // From this many elements on, an input with wide gaps, or along another axis than the output, is copied to
  // it first. Where its own axis lies within a team's group, the cache serves four times as many.
  i64 least_copied_elements = 1 << 19;
  i64 most_elements = std::numeric_limits<i64>::max();
};

// Only the Hopper row is measured. A CPU has no launches to save, and pays for each barrier.
inline constexpr tuning_table<group_tuning> group_tunings{
    .hopper = {},
    .nvidia = {},
    .gpu = {},
    .cpu = {.most_elements = 0},
    .miniature = {.threads = 32,
                  .threads_per_unit = 32,
                  .steps = 2,
                  .brief_accesses = 256,
                  .least_wide_elements = 0,
                  .least_folded_elements = 2048,
                  .long_channel = 64,
                  .large_block = 256,
                  .least_copied_elements = 256},
};

// A lane along memory of this many bytes is read at full speed.
inline constexpr u64 long_lane_bytes = 1024;

// A lane that repeats one element this many times is shared by neighbouring threads, which then load it
// together.
inline constexpr u64 long_repeat = 64;

// A shorter lane is not worth reading in misaligned vectors.
inline constexpr u64 least_unaligned_lane_bytes = 256;

// The longest lanes that a sum gives to one thread each; measured on Hopper.
inline constexpr struct {
  // Neighbouring threads read neighbouring elements if this many bytes of lanes lie side by side.
  u64 least_row_bytes = 64;
  u64 longest_across = 24;
  u64 longest_of_many_across = 64;  // They are so many that a thread for each fills the device.
  u64 longest_of_packed = 4;        // A fold of narrow integers in vectors takes few instructions.
  u64 longest_across_few = 32;      // A few lanes side by side still share their cache lines.
  // With none side by side, each load of a warp touches more cache lines the longer the lanes are.
  u64 longest = 8;
  u64 longest_of_few = 16;
  u64 few_lanes = 1 << 18;
} short_sums;

// A block reads this much in less time than another pass takes.
inline constexpr u64 brief_block_bytes = 128 << 10;

}  // namespace lanesort::detail
