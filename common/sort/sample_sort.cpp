// Partitions long lanes into buckets that fit the chip, and sorts those there. Samples keep the buckets even
// on any data, so the number of passes follows from the length alone.

#include "common/sort/partition.hpp"

namespace lanesort::detail {
namespace {

constexpr u32 least_bucket_bits = 2;

// The mean bucket fills at most this share of a tile, which leaves room for the error of sampling.
constexpr u32 tile_per_bucket = 2;

u32 sample_threads(const device_profile& device, const sort_task& task) {
  return threads_that_fit(device, static_cast<u32>(sample_kernel.occupancy_of({}).threads),
                          [&](u32 threads) { return tile_shared_bytes(threads, task.key_bytes); });
}

// Sets the pass's oversampling to what one block can sort.
void add_sample(plan& out, const sort_task& task, partition_arguments& pass,
                const std::array<region, 5>& buffers) {
  const u32 buckets = 1U << pass.bucket_bits;
  const u32 oversampling = std::min(sort_tunings[out.device.row].oversampling,
                                    sample_threads(out.device, task) * tile_items / buckets);
  pass.oversampling = static_cast<u16>(oversampling);
  const u32 threads =
      round_up<u32>(std::max(divide_up<u32>(buckets * oversampling, tile_items), buckets), WARP);
  out.add(sample_kernel, {task.key_parameter(), tile_items},
          {task.lanes << pass.segment_bits, threads, tile_shared_bytes(threads, task.key_bytes)}, pass,
          buffers);
}

}  // namespace

void plan_sample_sort(plan& out, const sort_task& task) {
  const sort_tuning& tuning = sort_tunings[out.device.row];
  partitioner passes(out, task, task.stable);
  const u32 widest = std::min(passes.max_bucket_bits(),
                              static_cast<u32>(std::bit_width(sample_threads(out.device, task))) - 1);

  // As few passes as the largest tile allows.
  sort_task finish = task;
  finish.operands.value_bytes = carried_bytes(task);
  const u32 largest_tile = tile_capacity(out.device, finish, tuning.bucket_threads);
  const u32 needed_bits = log2_up(divide_up<u64>(task.length * tile_per_bucket, largest_tile));
  const u32 count = divide_up(needed_bits, widest);

  // A sort too small to fill the device takes smaller buckets, if that costs no pass.
  u32 bits = std::max(needed_bits, count * least_bucket_bits);
  while (bits < count * widest && task.lanes << bits < u64{2} * out.device.compute_units &&
         task.length >> bits > 1024)
    ++bits;
  const auto bits_before = [&](u32 pass) { return bits * pass / count; };

  const auto shape_of = [&](u32 pass) {
    return passes.shape_of_pass(bits_before(pass), bits_before(pass + 1) - bits_before(pass));
  };
  u64 listed_chunks = 0;
  for (u32 i = 0; i < count; ++i) {
    passes.reserve(shape_of(i));
    if (i > 0) listed_chunks = std::max(listed_chunks, task.lanes * shape_of(i).lane_chunks);
  }
  const region chunks = out.scratch(static_cast<i64>(listed_chunks * sizeof(chunk)));
  passes.take_scratch();
  const auto buckets = static_cast<i64>(task.lanes << bits);
  const auto segments = static_cast<i64>(task.lanes << bits_before(count - 1));
  const region rules = out.scratch(segments * i64{sizeof(segment_rule)} + buckets * i64{sizeof(bucket_rule)});
  const std::array ends{out.scratch(8 * buckets), out.scratch(count > 1 ? 8 * segments : 0)};
  const std::array scratch{scratch_for(out, task), scratch_for(out, task)};

  // The tables and the storage alternate so that the last pass writes the first of each.
  lane_storage from = inputs_of(task);
  region segment_ends;
  for (u32 i = 0; i < count; ++i) {
    const u32 side = (count - 1 - i) % 2;
    partition_arguments pass = shape_of(i);
    pass.operands = operands_between(task, from, scratch[side]);
    pass.reads_words = i > 0 && !task.stable;
    const region listed = i > 0 ? chunks : region{};
    add_sample(out, task, pass, {from.keys, segment_ends, listed, rules, passes.totals()});
    passes.add_pass(pass, from, scratch[side], {segment_ends, listed, rules, ends[side]});
    from = scratch[side];
    segment_ends = ends[side];
  }

  // Where there are buckets to spare, a block takes two, which mostly fit one tile together.
  const bool plenty = static_cast<u64>(buckets) >= u64{8} * out.device.compute_units;

  const u64 mean = divide_up(task.length, u64{1} << bits);
  const auto capacity = static_cast<u32>(std::min<u64>(largest_tile, mean * 17 / (plenty ? 8 : 7)));
  out.add(block_sort_kernel, {task.key_parameter(), task.stable, tile_items},
          block_sort_grid(finish, static_cast<u64>(buckets), capacity),
          {operands_between(task, from, outputs_of(task)), bits, plenty},
          {from.keys, from.payload, task.memory[KEYS_OUT], task.memory[PAYLOAD_OUT], segment_ends,
           scratch[1].keys, scratch[1].payload});
}

}  // namespace lanesort::detail
