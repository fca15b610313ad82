#include "common/sort/finish.hpp"

#include "common/sort/oversize.hpp"

namespace lanesort::detail {
namespace {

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
  const u64 merged_length = task.key_bytes == 8             ? tuning.merged_wide_length
                            : task.stable                   ? tuning.merged_length
                            : out.device.has_quick_launches ? tuning.quickly_merged_words_length
                                                            : tuning.merged_words_length;
  limits_.longest_merged =
      task.length <= merged_length
          ? task.length
          : std::max<u64>(u64{tuning.merged_tiles} * limits_.tile, limits_.longest_unlisted);

  if (limits_.longest_merged < task.length) {
    radix_threads_ = size_stretches(out.device, task, limits_);
    limits_.radix_takes_all = keys <= u64{tuning.radix_takes_all_keys} * out.device.compute_units;
    const u64 longest_left = limits_.radix_takes_all != 0 ? limits_.longest_unlisted : limits_.longest_merged;
    stretch_room_ = keys / limits_.least_stretch + keys / longest_left + 1;
  }
  const u64 parts = limits_.tile_room + stretch_room_;
  bucket_ends_ = out.scratch(
      static_cast<i64>(u64{8} * buckets() + sizeof(oversize_lists) + parts * sizeof(oversize_part)));
}

void bucket_finisher::add_launches(const lane_storage& home, const lane_storage& other, bool home_is_output,
                                   bool joins_buckets) const {
  const block_sort_arguments sort{operands_between(task_, home, outputs_of(task_)),
                                  bucket_bits_,
                                  joins_buckets,
                                  static_cast<bool>(task_.lane_ends),
                                  TAKES_BUCKET,
                                  {}};
  if (!merges_alone_) {
    out_.add(block_sort_kernel, on_chip_parameters(out_.device, task_, tile_.items),
             block_sort_grid(task_, buckets(), tile_.capacity(), tile_.items), sort,
             {.keys = home.keys,
              .values = home.payload,
              .keys_out = task_.memory[KEYS_OUT],
              .payload_out = task_.memory[PAYLOAD_OUT],
              .bucket_ends = bucket_ends_},
             constants_of(sort.operands, {"TAKES", TAKES_BUCKET}));
  }

  // Merge passes write narrow indices where the outputs have wide ones, so that width is not always a
  // constant.
  specializations constants = constants_of(sort.operands, {"SORTS_BUCKETS", merges_alone_ ? -1 : 0});
  if (sort.operands.payload_bytes != sort.operands.value_bytes) {
    std::ranges::find(constants, "PAYLOAD_BYTES", &specialization::name)->value = -1;
  }
  const u32 levels = 1 + log2_up(divide_up<u64>(limits_.longest_merged, limits_.tile));
  add_levels(out_.device, levels, limits_.tile_room, resident_blocks(out_.device, merge_threads_),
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
  if (stretch_room_ != 0) {
    add_oversize_radix_sort(
        out_, task_, {lists(), limits_, stretch_room_, radix_threads_},
        {.home = home, .other = other, .home_is_output = home_is_output, .holds_words = !task_.stable});
  }
}

}  // namespace lanesort::detail
