// The bitonic sort through any layout; see kernels/sort/bitonic/bitonic.h. It works in keys_out.

#include "common/sort/task.hpp"

namespace lanesort::detail {

void plan_bitonic_sort(plan& out, const sort_task& task) {
  u32 tile_bits = sort_tunings[out.device.row].bitonic_tile_bits;
  const auto shared_bytes = [&] {
    return lay_out_bitonic_tile(tile_bits, task.key_bytes, task.stable).bytes;
  };
  while (shared_bytes() > out.device.shared_bytes) --tile_bits;
  const u32 lane_bits = log2_up(task.length);
  bitonic_arguments arguments{task.operands, task.lanes, task.length, lane_bits, tile_bits, 0, 0,
                              task.stable,   0};

  // Keys and positions need a place in global memory only between launches.
  const i64 kept = lane_bits > tile_bits ? static_cast<i64>(task.length * task.lanes) : 0;
  const region positions = out.scratch(task.stable ? 8 * kept : 0);
  region keys_out = task.memory[KEYS_OUT];
  if (!keys_out) {
    keys_out = out.scratch(task.key_bytes * kept);
    set_strides(arguments.operands.shape, KEYS_OUT, dense_strides_of(task.operands.shape));
  }

  const u64 places = task.lanes << lane_bits;
  const u32 threads = std::min({out.device.max_threads, 256U, 1U << (tile_bits - 1)});
  for (arguments.stage = std::min(lane_bits, tile_bits); arguments.stage <= lane_bits; ++arguments.stage) {
    for (u32 reach = arguments.stage; reach > tile_bits; --reach) {
      arguments.distance = reach - 1;
      out.add(bitonic_step_kernel, {task.key_parameter()}, {divide_up<u64>(places / 2, threads), threads},
              arguments, {.keys = keys_out, .positions = positions, .lane_ends = task.lane_ends});
    }
    out.add(bitonic_tile_kernel, {task.key_parameter()},
            {divide_up(places, u64{1} << tile_bits), threads, shared_bytes()}, arguments,
            {.keys = task.memory[KEYS],
             .values = task.memory[VALUES],
             .keys_out = keys_out,
             .payload_out = task.memory[PAYLOAD_OUT],
             .positions = positions,
             .lane_ends = task.lane_ends});
  }
}

}  // namespace lanesort::detail
