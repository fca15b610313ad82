#include "common/sort/partition.hpp"

#include <algorithm>

namespace lanesort::detail {
namespace {

lane_storage storage_of(const sort_task& task, int keys, int payload, u32 payload_bytes) {
  const layout& shape = task.operands.shape;
  return {task.memory[static_cast<std::size_t>(keys)], task.memory[static_cast<std::size_t>(payload)],
          strides_of(shape, keys), strides_of(shape, payload), payload_bytes};
}

u32 log2_down(u64 value) { return static_cast<u32>(std::bit_width(value)) - 1; }

}  // namespace

lane_storage inputs_of(const sort_task& task) {
  return storage_of(task, KEYS, VALUES, task.operands.value_bytes);
}

lane_storage outputs_of(const sort_task& task) {
  return storage_of(task, KEYS_OUT, PAYLOAD_OUT, task.operands.payload_bytes);
}

u32 carried_bytes(const sort_task& task) {
  if (task.memory[VALUES] || !task.memory[PAYLOAD_OUT]) return task.operands.value_bytes;
  return task.length >> 32 == 0 ? 4 : 8;
}

lane_storage scratch_for(plan& out, const sort_task& task) {
  const auto elements = static_cast<i64>(task.length * task.lanes);
  const stride_column dense = dense_strides_of(task.operands.shape);
  return {out.scratch(elements * task.key_bytes), out.scratch(elements * carried_bytes(task)), dense, dense,
          carried_bytes(task)};
}

sort_operands operands_between(const sort_task& task, const lane_storage& from, const lane_storage& to) {
  sort_operands operands = task.operands;
  set_strides(operands.shape, KEYS, from.key_strides);
  set_strides(operands.shape, VALUES, from.payload_strides);
  set_strides(operands.shape, KEYS_OUT, to.key_strides);
  set_strides(operands.shape, PAYLOAD_OUT, to.payload_strides);
  operands.value_bytes = from.payload_bytes;
  operands.payload_bytes = to.payload_bytes;
  return operands;
}

partitioner::partitioner(plan& out, const sort_task& task, bool in_order)
    : out_(out),
      task_(task),
      tuning_(sort_tunings[out.device.row]),
      in_order_(in_order),
      value_bytes_(carried_bytes(task)),
      items_(static_cast<u32>(reorder_items(task.key_parameter(), static_cast<int>(value_bytes_)))),
      max_bucket_bits_(tuning_.bucket_bits) {
  if (tuning_.serial) return;
  // A block has a thread for each bucket. Small sorts take smaller blocks, to reach more multiprocessors.
  const auto bucket_bits = [&](u32 threads) { return std::min(tuning_.bucket_bits, log2_down(threads)); };
  const bool fills_device =
      task.length * task.lanes >= u64{4} * out.device.compute_units * tuning_.reorder_threads * items_;
  const u32 wanted =
      fills_device && task.length > 4096 ? tuning_.reorder_threads : std::min(tuning_.reorder_threads, 256U);
  threads_ = threads_that_fit(
      out.device, wanted, [&](u32 threads) { return reorder_shared_bytes(threads, bucket_bits(threads)); });
  max_bucket_bits_ = bucket_bits(threads_);
}

// As `make_stage` of kernels/reorder.cl lays it out.
u32 partitioner::reorder_shared_bytes(u32 threads, u32 bucket_bits) const {
  const u32 buckets = 1U << bucket_bits;
  const u32 tile = threads * items_ * (task_.key_bytes + value_bytes_ + 1);
  return 16 * buckets + (in_order_ ? std::max(tile, threads / WARP * buckets * 4) : tile + 4 * (buckets + 4));
}

partition_arguments partitioner::shape_of_pass(u32 segment_bits, u32 bucket_bits) const {
  constexpr u32 serial_tile = 16384;
  constexpr u64 longest_chunk = u64{1} << 30;  // Its counters have 32 bits.
  const u32 tile = tuning_.serial ? serial_tile : threads_ * items_;
  const u64 segments = task_.lanes << segment_bits;
  const u64 segment_length = divide_up(task_.length, u64{1} << segment_bits);
  const u64 tiles = divide_up<u64>(segment_length, tile);

  // A CPU gets a few chunks for each core. A GPU gets short chunks, so that neighbours write at the same
  // time.
  const u64 enough = divide_up<u64>(u64{out_.device.compute_units} * (tuning_.serial ? 2 : 8), segments);
  const u64 fewest = tuning_.serial ? 1 : divide_up<u64>(tiles, tuning_.chunk_tiles);
  partition_arguments pass{};
  pass.segment_bits = segment_bits;
  pass.bucket_bits = bucket_bits;
  pass.chunks =
      static_cast<u32>(std::max({fewest, std::min(enough, tiles), divide_up(task_.length, longest_chunk)}));
  pass.tile = tile;
  pass.claims = !in_order_ && task_.length >> 32 == 0;
  return pass;
}

void partitioner::reserve(const partition_arguments& pass) {
  const u64 columns = task_.lanes << (pass.segment_bits + pass.bucket_bits);
  total_entries_ = std::max(total_entries_, columns);
  count_entries_ = std::max(count_entries_, columns * pass.chunks);
}

void partitioner::take_scratch() {
  counts_ = out_.scratch(static_cast<i64>(8 * count_entries_));
  totals_ = out_.scratch(static_cast<i64>(8 * total_entries_));
}

void partitioner::add_scan(const partition_arguments& pass) const {
  const u64 columns = task_.lanes << (pass.segment_bits + pass.bucket_bits);
  const u32 largest = tuning_.serial ? u32{WARP} : std::bit_floor(out_.device.max_threads);
  const u32 slices = std::min(std::bit_ceil(divide_up(pass.chunks, 8U)), largest / 8);
  const u32 threads = std::clamp(8 * slices, std::min(largest, 128U), largest);
  const u32 width = threads / slices;
  out_.add(scan_chunks_kernel, {}, {divide_up<u64>(columns, width), threads, 8 * threads},
           {columns, pass.bucket_bits, pass.chunks, width, 0}, {counts_, totals_});
}

void partitioner::add_pass(const partition_arguments& pass, const lane_storage& from, const lane_storage& to,
                           const tables& sampled) const {
  const u64 blocks = (task_.lanes << pass.segment_bits) * pass.chunks;
  const u32 buckets = 1U << pass.bucket_bits;
  const int key_bytes = task_.key_parameter();
  if (tuning_.serial) {
    out_.add(serial_histogram_kernel, {key_bytes}, {blocks, 1, 4 * buckets}, pass, {from.keys, counts_});
    add_scan(pass);
    out_.add(serial_reorder_kernel, {key_bytes}, {blocks, 1, 8 * buckets}, pass,
             {from.keys, from.payload, to.keys, to.payload, counts_, totals_});
    return;
  }
  out_.add(histogram_kernel, {key_bytes, histogram_items}, {blocks, std::min(threads_, 256U), 12 * buckets},
           pass, {from.keys, sampled.segment_ends, sampled.rules, counts_, totals_});
  if (pass.claims == 0) add_scan(pass);
  out_.add(reorder_kernel, {key_bytes, static_cast<int>(value_bytes_), in_order_, static_cast<int>(items_)},
           {blocks, threads_, reorder_shared_bytes(threads_, pass.bucket_bits)}, pass,
           {from.keys, from.payload, to.keys, to.payload, sampled.segment_ends, sampled.rules, counts_,
            totals_, sampled.bucket_ends});
}

}  // namespace lanesort::detail
