#include "common/sort/oversize.hpp"

namespace lanesort::detail {
namespace {

// A block has a thread for each digit.
u32 digit_bits_for(u32 threads) { return std::min(8U, log2_down(threads)); }

u32 radix_shared_bytes(const sort_task& task, u32 threads) {
  return lay_out_scatter(threads, oversize_radix_items, task.key_bytes, task.operands.value_bytes, true,
                         digit_bits_for(threads), 0)
      .bytes;
}

// The threads with which keys that are all in one bucket give each block the same number of full tiles.
u32 even_threads(u64 keys, u32 blocks, u32 most) {
  const u64 of_block = divide_up<u64>(keys, blocks);
  const u64 tiles = divide_up<u64>(of_block, most * oversize_radix_items);
  return tile_of(static_cast<u32>(divide_up(of_block, tiles)), oversize_radix_items).threads;
}

}  // namespace

u32 size_stretches(const device_profile& device, const sort_task& task, oversize_limits& limits) {
  const sort_tuning& tuning = sort_tunings[device.row];
  const u64 keys = task.lanes * task.length;
  const u32 most =
      threads_that_fit(device, most_threads(oversize_radix_kernel, task, tuning.oversize_threads),
                       [&](u32 threads) { return radix_shared_bytes(task, threads); });
  // Stretches that are short beside all keys spread the work of any buckets evenly, and their counts stay
  // few.
  limits.most_stretches = static_cast<u32>(resident_blocks(device, most));
  const u32 threads =
      std::max(even_threads(keys, limits.most_stretches, most), std::min(most, tuning.least_radix_threads));
  // But each job has a cost of its own, so a stretch has a few tiles where that leaves one for each block.
  const u64 tile = u64{threads} * oversize_radix_items, of_block = keys / limits.most_stretches;
  limits.least_stretch =
      static_cast<u32>(std::clamp<u64>(std::max(of_block / 8, std::min(of_block, 4 * tile)), tile, 1U << 30));
  return threads;
}

void add_oversize_radix_sort(plan& out, const sort_task& task, const listed_stretches& stretches,
                             const listed_buckets& buckets) {
  const u32 digit_bits = digit_bits_for(stretches.threads);
  const u64 tiles = divide_up<u64>(task.lanes * task.length, stretches.threads * oversize_radix_items);
  const bool one_tile_each = tiles <= stretches.limits.most_stretches &&
                             stretches.limits.least_stretch == stretches.threads * oversize_radix_items;
  const bool is_cached = task.lanes * task.length * (task.key_bytes + task.operands.value_bytes) <=
                         sort_tunings[out.device.row].cached_bytes;
  oversize_radix_arguments arguments{
      .operands = operands_between(task, buckets.home, outputs_of(task)),
      .first_bit = task.first_bit,
      .digit_bits = static_cast<u16>(digit_bits),
      .passes = static_cast<u16>(round_up(divide_up(task.end_bit - task.first_bit, digit_bits), 2)),
      .reads_words = buckets.holds_words,
      .follows_lists = buckets.just_listed,
      .paired = buckets.home.paired,
      .copies_first = !buckets.home_is_output,
      .steps = static_cast<u16>(one_tile_each || is_cached ? 2 : 3)};
  const auto table = [&](u64 rows, u64 entry_bytes) {
    return out.scratch(static_cast<i64>(rows * entry_bytes << digit_bits));
  };
  const region counts = table(stretches.room, 4), starts = table(stretches.room, 8);
  const region tile_offsets = table(one_tile_each ? 0 : tiles, 4);
  add_levels(out.device, u32{arguments.steps} * arguments.passes, stretches.room,
             stretches.limits.most_stretches, [&](level_range levels, u64 blocks) {
               arguments.levels = levels;
               out.add(
                   oversize_radix_kernel,
                   {task.key_parameter(), static_cast<int>(task.operands.value_bytes), oversize_radix_items},
                   {blocks, stretches.threads, radix_shared_bytes(task, stretches.threads)}, arguments,
                   {.keys = buckets.home.keys,
                    .values = buckets.home.payload,
                    .other_keys = buckets.other.keys,
                    .other_values = buckets.other.payload,
                    .keys_out = task.memory[KEYS_OUT],
                    .payload_out = task.memory[PAYLOAD_OUT],
                    .oversize = stretches.lists,
                    .counts = counts,
                    .starts = starts,
                    .tile_offsets = tile_offsets},
                   constants_of(arguments.operands.order));
             });
}

void plan_listed_radix_sort(plan& out, const sort_task& task) {
  const sort_task carried = with_carried_payload(task);
  listed_stretches stretches{};
  stretches.threads = size_stretches(out.device, carried, stretches.limits);
  stretches.room =
      task.lanes * stretches_of(task.length, stretches.limits.least_stretch, stretches.limits.most_stretches);
  stretches.lists =
      out.scratch(static_cast<i64>(sizeof(oversize_lists) + stretches.room * sizeof(oversize_part)));
  const listed_buckets lanes{.home = outputs_as_scratch(out, task),
                             .other = scratch_for(out, task),
                             .home_is_output = true,
                             .just_listed = true};

  const u32 threads = std::min(out.device.max_threads, 512U);
  const auto lane_blocks = static_cast<u32>(divide_up<u64>(task.length, threads));
  out.add(list_lanes_kernel, {task.key_parameter()}, {task.lanes * lane_blocks, threads},
          {operands_between(task, inputs_of(task), lanes.home), stretches.limits, lane_blocks, 0},
          {.keys = task.memory[KEYS],
           .values = task.memory[VALUES],
           .keys_out = lanes.home.keys,
           .payload_out = lanes.home.payload,
           .oversize = stretches.lists});
  add_oversize_radix_sort(out, carried, stretches, lanes);
}

}  // namespace lanesort::detail
