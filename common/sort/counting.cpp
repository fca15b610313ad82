#include "common/sort/counting.hpp"

#include "common/elementwise/clear_counters.hpp"

namespace lanesort::detail {
namespace {

u32 bins_of(const sort_task& task) { return 1U << 8 * task.key_bytes; }

// All but the operands.
count_keys_arguments shape_of_count(const device_profile& device, const sort_task& task) {
  const counting_tuning& tuning = counting_tunings[device.row];
  const bool serial = tuning.threads == 1;
  const u32 room = std::min(tuning.most_slice_bins, (device.shared_bytes - lay_out_slice(0, 0).bytes) / 4);
  count_keys_arguments count{};
  count.lanes = static_cast<u32>(task.lanes);
  count.slices = serial ? 1 : divide_up(bins_of(task), room);
  count.slice_bins = divide_up(bins_of(task), count.slices);

  // A chunk pays for clearing and adding its bins, so there are only enough to fill the device once, or twice
  // with few bins or on a CPU.
  const u64 wanted = std::max<u64>(
      u64{task.key_bytes == 1 || serial ? 2U : 1U} * device.compute_units / (task.lanes * count.slices), 1);
  const u64 chunk = round_up<u64>(divide_up(task.length, wanted), 256);
  count.chunk_length = static_cast<u32>(
      std::min(std::clamp<u64>(chunk, tuning.least_chunk, tuning.table_keys / 2), task.length));
  const u64 chunks = divide_up<u64>(task.length, count.chunk_length);
  count.chunks_per_table =
      serial ? 1 : static_cast<u32>(std::min<u64>(chunks, tuning.table_keys / count.chunk_length));
  count.tables = static_cast<u32>(divide_up<u64>(chunks, count.chunks_per_table));

  if (task.key_bytes == 1 && !serial) {
    const u32 copies = std::min({u32{WARP}, room / bins_of(task), divide_up(count.chunk_length, 4096U)});
    count.copies_log2 = log2_down(copies);
  }
  return count;
}

void add_count(plan& out, const sort_task& task, const count_keys_arguments& count, region tables) {
  u32 threads = std::min(counting_tunings[out.device.row].threads, out.device.max_threads);
  // A thread should have a few batches of loads, whether those are vectors or single keys.
  const u32 thread_keys = task.operands.shape.axis[0].stride[KEYS] == 1 ? 128 : 16;
  if (task.key_bytes == 1)
    threads = std::min(threads, std::bit_ceil(count.chunk_length / thread_keys + WARP));
  const bool serial = threads == 1;
  const u64 blocks = task.lanes * count.slices * divide_up<u64>(task.length, count.chunk_length);
  out.add(count_keys_kernel, {task.key_parameter(), serial},
          {blocks, threads, serial ? 0 : lay_out_slice(count.slice_bins, count.copies_log2).bytes}, count,
          {.tables = tables, .keys = task.memory[KEYS]});
}

void add_find_runs(plan& out, const sort_task& task, u32 table_count, region tables, region ends) {
  constexpr u32 most_parts = 16;
  const u32 largest = std::min(counting_tunings[out.device.row].threads, out.device.max_threads);
  const u32 threads = std::clamp<u32>(largest, WARP, bins_of(task) / RUNS_PER_THREAD);
  // Parts repeat each other's sums, so they only serve multiprocessors that would be idle.
  const auto idle = static_cast<u32>(std::max<u64>(out.device.compute_units / task.lanes, 1));
  const u32 parts = task.key_bytes == 1 ? 1 : std::min(std::bit_floor(idle), most_parts);
  out.add(find_runs_kernel, {task.key_parameter()}, {task.lanes * parts, threads, sizeof(u64)},
          {task.operands.order, table_count, parts}, {.ends = ends, .tables = tables});
}

void add_write_runs(plan& out, const sort_task& task, region ends) {
  const counting_tuning& tuning = counting_tunings[out.device.row];
  const u32 threads = std::min({tuning.threads, out.device.max_threads, 256U});
  const u64 per_block = task.lanes * task.length / (u64{4} * out.device.compute_units);
  const u32 access_keys = task.operands.shape.axis[0].stride[KEYS_OUT] == 1 ? 16 / task.key_bytes : 1;
  const u32 tile = static_cast<u32>(
      std::min<u64>(round_up<u64>(per_block + 1, threads * access_keys), tuning.tile_bytes / task.key_bytes));
  out.add(
      write_runs_kernel, {task.key_parameter()}, {task.lanes * divide_up<u64>(task.length, tile), threads},
      {task.operands, static_cast<u32>(task.lanes), tile}, {.sorted = task.memory[KEYS_OUT], .ends = ends});
}

}  // namespace

bool suits_counting_sort(const device_profile& device, const sort_task& task) {
  const counting_tuning& tuning = counting_tunings[device.row];
  const u32 least_length = task.key_bytes == 1 ? tuning.least_narrow_length : tuning.least_wide_length;
  if (task.stable || task.key_bytes > 2 || task.length < least_length) return false;
  if (task.key_bytes == 2 &&
      task.lanes * (task.length - least_length / 2) < u64{tuning.least_wide_keys} * device.compute_units)
    return false;
  const count_keys_arguments count = shape_of_count(device, task);
  const u64 bin_bytes = task.lanes * bins_of(task) * (4 * u64{count.tables} + 8);
  return count.slices <= tuning.most_slices && bin_bytes <= static_cast<u64>(device.max_allocation);
}

void plan_counting_sort(plan& out, const sort_task& task) {
  count_keys_arguments count = shape_of_count(out.device, task);
  count.operands = task.operands;
  const u64 bins = task.lanes * bins_of(task);
  const region tables = out.scratch(static_cast<i64>(4 * bins * count.tables));
  const region ends = out.scratch(static_cast<i64>(8 * bins));
  if (count.chunks_per_table > 1) plan_clear_counters(out, tables, bins * count.tables);
  add_count(out, task, count, tables);
  add_find_runs(out, task, count.tables, tables, ends);
  add_write_runs(out, task, ends);
}

}  // namespace lanesort::detail
