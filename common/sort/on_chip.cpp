// The plans of one launch: a few short lanes by ranking, many in registers, and a lane to a block.

#include "common/sort/task.hpp"

namespace lanesort::detail {
namespace {

// A thread of the rank sort takes as long to find, load and store its key as to compare it with this many.
constexpr u64 ranking_set_up = 128;

struct team_shape {
  u32 bits;
  u32 items;
};

u32 network_shared_bytes(const device_profile& device, const sort_task& task, team_shape team, u32 threads) {
  const bool swaps = !device.has_subgroups && team.bits != 0;
  return lay_out_network_sort(threads * team.items, task.key_bytes, task.stable, task.operands.value_bytes,
                              swaps)
      .bytes;
}

// The team with the least room that holds a lane; of two with equal room, the one with fewer threads.
team_shape smallest_team(const device_profile& device, const sort_task& task) {
  team_shape best{};
  for_each_value(network_items{}, [&]<u32 items>() {
    const team_shape team{log2_up(divide_up<u64>(task.length, items)), items};
    if (1U << team.bits > WARP || network_shared_bytes(device, task, team, WARP) > device.shared_bytes)
      return;
    if (best.items == 0 || items << team.bits <= best.items << best.bits) best = team;
  });
  return best;
}

// The cache joins small reads but not small writes, so the walk follows an output. Across lanes it may take
// them in that output's order, unless their numbers index their lengths.
u32 choose_walk(const sort_task& task, layout& shape) {
  if (is_packed(task)) return WALK_PACKED;
  const int written = task.memory[PAYLOAD_OUT] ? PAYLOAD_OUT : KEYS_OUT;
  layout reordered = shape;
  if (!task.lane_ends) order_lanes_by(reordered, written);
  if (!lanes_are_denser(reordered, written)) return WALK_ALONG_LANES;
  shape = reordered;
  return WALK_ACROSS_LANES;
}

// A slot of a tile holds an item, and later a key and a value.
u32 slot_bytes(const sort_task& task) {
  return std::max(item_bytes(task.key_bytes, task.stable), task.key_bytes + task.operands.value_bytes);
}

}  // namespace

bool is_packed(const sort_task& task) {
  const layout& shape = task.operands.shape;
  bool packed = !task.lane_ends && shape.rank <= 2;
  for (std::size_t k = 0; k < MAX_OPERANDS; ++k) {
    packed &= !task.memory[k] ||
              (shape.axis[0].stride[k] == 1 &&
               (shape.rank == 1 || shape.axis[1].stride[k] == static_cast<i64>(shape.axis[0].extent)));
  }
  return packed;
}

parameter_values on_chip_parameters(const device_profile& device, const sort_task& task, u32 items) {
  return {task.key_parameter(), task.stable, static_cast<int>(items),
          items_are_doubles(device, task.key_bytes, task.stable)};
}

bool suits_rank_sort(const device_profile& device, const sort_task& task) {
  const sort_tuning& tuning = sort_tunings[device.row];
  const u64 team = round_up<u64>(task.length, RANKED_BATCH);
  return task.length <= std::min(tuning.ranked_length, device.max_threads) &&
         task.lanes * team * (task.length + ranking_set_up) <=
             u64{tuning.ranked_pairs} * device.compute_units;
}

void plan_rank_sort(plan& out, const sort_task& task) {
  const u32 team = round_up<u32>(static_cast<u32>(task.length), RANKED_BATCH);
  const u32 wanted = std::min(sort_tunings[out.device.row].network_threads, out.device.max_threads);
  const u32 block_lanes = std::max(wanted / team, 1U);
  const u32 threads = round_up<u32>(block_lanes * team, WARP);
  const auto& [keys, values, keys_out, payload_out] = task.memory;
  sort_operands operands = task.operands;
  if (!task.lane_ends) order_lanes_by(operands.shape, payload_out ? PAYLOAD_OUT : KEYS_OUT);
  out.add(rank_sort_kernel, {task.key_parameter()},
          {divide_up<u64>(task.lanes, block_lanes), threads,
           lay_out_rank_sort(threads, task.key_bytes, operands.value_bytes).bytes},
          {operands, static_cast<u32>(task.lanes), block_lanes, team, divisor_of(team)},
          {.keys = keys,
           .values = values,
           .keys_out = keys_out,
           .payload_out = payload_out,
           .lane_ends = task.lane_ends});
}

void plan_network_sort(plan& out, const sort_task& task) {
  const team_shape team = smallest_team(out.device, task);
  sort_operands operands = task.operands;
  const u32 walk = choose_walk(task, operands.shape);
  const auto shared_bytes = [&](u32 threads) {
    return network_shared_bytes(out.device, task, team, threads);
  };
  // Across lanes, a larger block reads more of each cache line.
  const u32 wanted = sort_tunings[out.device.row].network_threads * (walk == WALK_ACROSS_LANES ? 2 : 1);
  const u32 threads = threads_that_fit(out.device, wanted, shared_bytes);
  const auto& [keys, values, keys_out, payload_out] = task.memory;
  out.add(network_sort_kernel, on_chip_parameters(out.device, task, team.items),
          {divide_up<u64>(task.lanes, threads >> team.bits), threads, shared_bytes(threads)},
          {operands, task.lanes, team.bits, walk},
          {.keys = keys,
           .values = values,
           .keys_out = keys_out,
           .payload_out = payload_out,
           .lane_ends = task.lane_ends},
          constants_of(task.operands, {"PACKED", walk == WALK_PACKED}));
}

u32 tile_capacity(const device_profile& device, const sort_task& task, u32 thread_limit, u32 items) {
  const occupancy largest = block_sort_kernel.occupancy_of(on_chip_parameters(device, task, items));
  return items * threads_that_fit(device, std::min(thread_limit, static_cast<u32>(largest.threads)),
                                  [&](u32 threads) { return tile_bytes(threads, items, slot_bytes(task)); });
}

grid_shape block_sort_grid(const sort_task& task, u64 blocks, u32 keys, u32 items) {
  const u32 threads = tile_of(keys, items).threads;
  return {blocks, threads, tile_bytes(threads, items, slot_bytes(task))};
}

tile_shape shape_tile(const device_profile& device, const sort_task& task, u32 keys, u64 blocks) {
  const tile_shape usual = tile_of(keys, tile_items);
  const tile_shape shallow = tile_of(keys, shallow_tile_items);
  if (shallow.capacity() > tile_capacity(device, task, 1024, shallow_tile_items)) return usual;
  const bool waits = blocks * shallow.threads <= u64{1024} * device.compute_units;
  return waits || 5 * shallow.capacity() <= 4 * usual.capacity() ? shallow : usual;
}

void plan_block_sort(plan& out, const sort_task& task) {
  const auto& [keys, values, keys_out, payload_out] = task.memory;
  const tile_shape tile = shape_tile(out.device, task, static_cast<u32>(task.length), task.lanes);
  out.add(block_sort_kernel, on_chip_parameters(out.device, task, tile.items),
          block_sort_grid(task, task.lanes, tile.capacity(), tile.items), {.operands = task.operands},
          {.keys = keys,
           .values = values,
           .keys_out = keys_out,
           .payload_out = payload_out,
           .lane_ends = task.lane_ends},
          constants_of(task.operands, {"TAKES", TAKES_LANE}));
}

}  // namespace lanesort::detail
