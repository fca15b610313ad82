#include "common/sort/finish.hpp"

#include "common/order/key_order.hpp"

namespace lanesort::detail {
namespace {

// A block has a thread for each digit.
u32 digit_bits_for(u32 threads) { return std::min(8U, log2_down(threads)); }

u32 radix_shared_bytes(const sort_task& task, u32 threads) {
  return lay_out_scatter(threads, oversize_radix_items, task.key_bytes, task.operands.value_bytes, true,
                         digit_bits_for(threads), 0)
      .bytes;
}

u64 resident_blocks(const device_profile& device, u32 threads) {
  return u64{device.compute_units} * std::max(1024 / threads, 1U);
}

// The threads with which keys that are all in one bucket give each block the same number of full tiles.
u32 even_threads(u64 keys, u32 blocks, u32 most) {
  const u64 of_block = divide_up<u64>(keys, blocks);
  const u64 tiles = divide_up<u64>(of_block, most * oversize_radix_items);
  return tile_of(static_cast<u32>(divide_up(of_block, tiles)), oversize_radix_items).threads;
}

template <class Kernel>
u32 most_threads(const Kernel& kernel, const sort_task& task, u32 limit) {
  return std::min(limit, static_cast<u32>(kernel.occupancy_of({task.key_parameter()}).threads));
}

u32 merge_shared_bytes(const sort_task& task, u32 threads) {
  const u32 keys = threads * shallow_tile_items;
  return std::max(block_sort_grid(task, 1, keys, shallow_tile_items).shared_bytes,
                  lay_out_merged_tile(keys, task.key_bytes, task.operands.value_bytes).bytes);
}

}  // namespace

tile_shape largest_merged_tile(const device_profile& device, const sort_task& task) {
  const u32 most = most_threads(oversize_merge_kernel, task, sort_tunings[device.row].oversize_threads);
  const u32 threads =
      threads_that_fit(device, most, [&](u32 each) { return merge_shared_bytes(task, each); });
  return tile_of(threads * shallow_tile_items, shallow_tile_items);
}

bucket_finisher::bucket_finisher(plan& out, const sort_task& task, u32 bucket_bits, u32 tile_keys)
    : out_(out),
      task_(task),
      bucket_bits_(bucket_bits),
      tile_(shape_tile(out.device, task, tile_keys, task.lanes << bucket_bits)) {
  const sort_tuning& tuning = sort_tunings[out.device.row];
  const u64 keys = task.lanes * task.length;
  const tile_shape merged = largest_merged_tile(out.device, task),
                   shallow = tile_of(tile_keys, shallow_tile_items);
  merges_alone_ = !out.device.fragile_barriers && shallow.threads <= merged.threads &&
                  u64{buckets()} * shallow.threads <= u64{1024} * out.device.compute_units;
  if (merges_alone_) tile_ = shallow;
  merge_threads_ = merges_alone_ ? shallow.threads : merged.threads;
  limits_.longest_unlisted = tile_.capacity();
  limits_.tile = merge_threads_ * shallow_tile_items;
  limits_.tile_room = static_cast<u32>(keys / limits_.tile + keys / limits_.longest_unlisted + 1);
  const u64 merged_length = task.key_bytes == 8 ? tuning.merged_wide_length
                            : task.stable       ? tuning.merged_length
                                                : tuning.merged_words_length;
  limits_.longest_merged =
      task.length <= merged_length
          ? task.length
          : std::max<u64>(u64{tuning.merged_tiles} * limits_.tile, limits_.longest_unlisted);

  if (limits_.longest_merged < task.length) {
    const u32 most =
        threads_that_fit(out.device, most_threads(oversize_radix_kernel, task, tuning.oversize_threads),
                         [&](u32 threads) { return radix_shared_bytes(task, threads); });
    // Stretches that are short beside all keys spread the work of any buckets evenly, and their counts stay
    // few.
    limits_.most_stretches = static_cast<u32>(resident_blocks(out.device, most));
    radix_threads_ = std::max(even_threads(keys, limits_.most_stretches, most),
                              std::min(most, tuning.least_radix_threads));
    // But each job has a cost of its own, so a stretch has a few tiles where that leaves one for each block.
    const u64 tile = u64{radix_threads_} * oversize_radix_items, of_block = keys / limits_.most_stretches;
    limits_.least_stretch = static_cast<u32>(
        std::clamp<u64>(std::max(of_block / 8, std::min(of_block, 4 * tile)), tile, 1U << 30));
    limits_.radix_takes_all = keys <= u64{tuning.radix_takes_all_keys} * out.device.compute_units;
    const u64 longest_left = limits_.radix_takes_all != 0 ? limits_.longest_unlisted : limits_.longest_merged;
    stretch_room_ = keys / limits_.least_stretch + keys / longest_left + 1;
  }
  const u64 parts = limits_.tile_room + stretch_room_;
  bucket_ends_ = out.scratch(
      static_cast<i64>(u64{8} * buckets() + sizeof(oversize_lists) + parts * sizeof(oversize_part)));
}

// Calls `launch(levels, blocks)` once where blocks may wait, and else for each level.
template <class Launch>
void bucket_finisher::add_levels(u32 levels, u64 parts, u64 resident, const Launch& launch) const {
  const device_profile& device = out_.device;
  const u32 step = device.has_forward_progress ? levels : 1;
  const u64 blocks = device.fragile_barriers ? parts * step : std::min(parts, resident);
  for (u32 first = 0; first < levels; first += step) launch(level_range{first, first + step}, blocks);
}

void bucket_finisher::add_radix_sort(const lane_storage& home, const lane_storage& other,
                                     bool home_is_output) const {
  const u32 digit_bits = digit_bits_for(radix_threads_);
  const u64 tiles = divide_up<u64>(task_.lanes * task_.length, radix_threads_ * oversize_radix_items);
  const bool one_tile_each =
      tiles <= limits_.most_stretches && limits_.least_stretch == radix_threads_ * oversize_radix_items;
  const bool is_cached = task_.lanes * task_.length * (task_.key_bytes + task_.operands.value_bytes) <=
                         sort_tunings[out_.device.row].cached_bytes;
  oversize_radix_arguments arguments{
      .operands = operands_between(task_, home, outputs_of(task_)),
      .first_bit = task_.first_bit,
      .digit_bits = static_cast<u16>(digit_bits),
      .passes = static_cast<u16>(round_up(divide_up(task_.end_bit - task_.first_bit, digit_bits), 2)),
      .reads_words = !task_.stable,
      .paired = home.paired,
      .copies_first = !home_is_output,
      .steps = static_cast<u16>(one_tile_each || is_cached ? 2 : 3)};
  const auto table = [&](u64 rows, u64 entry_bytes) {
    return out_.scratch(static_cast<i64>(rows * entry_bytes << digit_bits));
  };
  const region counts = table(stretch_room_, 4), starts = table(stretch_room_, 8);
  const region tile_offsets = table(one_tile_each ? 0 : tiles, 4);
  add_levels(
      u32{arguments.steps} * arguments.passes, stretch_room_, limits_.most_stretches,
      [&](level_range levels, u64 blocks) {
        arguments.levels = levels;
        out_.add(oversize_radix_kernel,
                 {task_.key_parameter(), static_cast<int>(task_.operands.value_bytes), oversize_radix_items},
                 {blocks, radix_threads_, radix_shared_bytes(task_, radix_threads_)}, arguments,
                 {.keys = home.keys,
                  .values = home.payload,
                  .other_keys = other.keys,
                  .other_values = other.payload,
                  .keys_out = task_.memory[KEYS_OUT],
                  .payload_out = task_.memory[PAYLOAD_OUT],
                  .oversize = lists(),
                  .counts = counts,
                  .starts = starts,
                  .tile_offsets = tile_offsets},
                 constants_of(arguments.operands.order));
      });
}

void bucket_finisher::add_launches(const lane_storage& home, const lane_storage& other, bool home_is_output,
                                   bool joins_buckets) const {
  const block_sort_arguments sort{operands_between(task_, home, outputs_of(task_)), bucket_bits_,
                                  joins_buckets, static_cast<bool>(task_.lane_ends)};
  if (!merges_alone_) {
    out_.add(block_sort_kernel, on_chip_parameters(out_.device, task_, tile_.items),
             block_sort_grid(task_, buckets(), tile_.capacity(), tile_.items), sort,
             {.keys = home.keys,
              .values = home.payload,
              .keys_out = task_.memory[KEYS_OUT],
              .payload_out = task_.memory[PAYLOAD_OUT],
              .bucket_ends = bucket_ends_},
             constants_of(sort.operands, {"HAS_BUCKETS", 1}));
  }

  // Merge passes write narrow indices where the outputs have wide ones, so that width is not always a
  // constant.
  specializations constants = constants_of(sort.operands, {"SORTS_BUCKETS", merges_alone_ ? -1 : 0});
  if (sort.operands.payload_bytes != sort.operands.value_bytes) {
    std::ranges::find(constants, "PAYLOAD_BYTES", &specialization::name)->value = -1;
  }
  const u32 levels = 1 + log2_up(divide_up<u64>(limits_.longest_merged, limits_.tile));
  add_levels(levels, limits_.tile_room, resident_blocks(out_.device, merge_threads_),
             [&](level_range range, u64 blocks) {
               const oversize_merge_arguments arguments{
                   .sort = sort,
                   .levels = range,
                   .sorts_buckets = merges_alone_ && range.first == 0,
                   .follows_block_sort = !merges_alone_ && range.first == 0,
                   .precedes_radix = stretch_room_ != 0 && range.end == levels,
                   .starts_odd = !home_is_output};
               if (arguments.sorts_buckets != 0) blocks = buckets();
               out_.add(oversize_merge_kernel, on_chip_parameters(out_.device, task_, shallow_tile_items),
                        {blocks, merge_threads_, merge_shared_bytes(task_, merge_threads_)}, arguments,
                        {.keys = home.keys,
                         .values = home.payload,
                         .other_keys = other.keys,
                         .other_values = other.payload,
                         .keys_out = task_.memory[KEYS_OUT],
                         .payload_out = task_.memory[PAYLOAD_OUT],
                         .bucket_ends = bucket_ends_,
                         .oversize = lists()},
                        constants);
             });
  if (stretch_room_ != 0) add_radix_sort(home, other, home_is_output);
}

}  // namespace lanesort::detail
