// Plans a segmented top-k; see kernels/select/segmented/segment_top_k.h. The host never sees the offsets, so
// it launches all that the longest possible segment would need.

#include <algorithm>

#include "common/layout/shapes.hpp"
#include "common/order/items.hpp"
#include "common/order/key_order.hpp"
#include "common/segments/kernels.hpp"
#include "common/segments/segments.hpp"
#include "common/segments/tuning.hpp"
#include "common/select/filter_room.hpp"
#include "common/select/top_k.hpp"
#include "common/sort/offsets.hpp"
#include "common/sort/segmented.hpp"

namespace lanesort::detail {
namespace {

class segmented_selector {
 public:
  segmented_selector(plan& out, const segmented_top_k_operands& given, const top_k_options& options)
      : out_(out),
        given_(given),
        options_(options),
        tuning_(segments_tunings[out.device.row]),
        teams_(segmented_tunings[out.device.row]),
        length_(static_cast<u64>(given.keys.size())),
        k_(static_cast<u64>(given.keys_out.shape()[1])),
        key_bytes_(size_of(given.keys.dtype())),
        list_(list_of(given.offsets, length_)),
        keys_(region_unless_empty(given.keys)),
        valid_(options.valid ? region_unless_empty(*options.valid) : region{}),
        select_{
            .order = make_key_order(given.keys.dtype(), options.largest, options.nans, ties::by_position),
            .key_stride = given.keys.strides()[0],
            .valid_stride = options.valid ? options.valid->broadcast_to(given.keys.shape()).strides()[0] : 0,
            .keys_out_strides = {given.keys_out.strides()[0], given.keys_out.strides()[1]},
            .indices_out_strides = {given.indices_out.strides()[0], given.indices_out.strides()[1]},
            .k = k_,
            .padding_key = last_key(given.keys.dtype(), options.largest),
            .index_bytes = static_cast<u32>(size_of(given.indices_out.dtype())),
            .has_valid = options.valid.has_value()} {}

  void add_launches() {
    const filter_room room(out_.device, length_, k_, key_bytes_,
                           select_.key_stride == 1 && select_.has_valid == 0);
    if (room.suffices()) {
      select(room);
    } else {
      sort_and_take();
    }
  }

 private:
  // A team with half as many threads again as k is left with about 1.5 k candidates, or fewer.
  top_k_teams_arguments describe_teams(u64 chunk) const {
    const u32 least_pruning = log2_up(std::max<u64>(LEAST_PRUNING, k_ + divide_up<u64>(k_, 2)));
    return {.select = select_,
            .offsets = list_,
            .by_k = divisor_of(k_),
            .team_sizes = teams_.team_sizes,
            .sorting_sizes = std::min(teams_.team_sizes, least_pruning),
            .chunk_length = static_cast<u32>(chunk),
            .dense_outputs = is_dense(given_.keys_out) && is_dense(given_.indices_out)};
  }

  u64 blocks_to_fill(u32 threads) const {
    return divide_up<u64>(u64{out_.device.compute_units} * top_k_tunings[out_.device.row].unit_threads,
                          threads);
  }

  // Short enough to fill the device, and long enough that the second round has little to do.
  u64 chunk_length(u32 threads) const {
    const u64 filling =
        std::clamp(length_ / blocks_to_fill(threads), u64{threads} * tuning_.least_thread_keys,
                   u64{threads} * tuning_.most_thread_keys);
    return std::bit_ceil(std::max({filling, k_ * tuning_.keys_a_result, 2 * length_ * k_ / max_top_k_chunk}));
  }

  void select(const filter_room& room) {
    const bool are_long = length_ / list_.segments >= tuning_.long_segment;
    const u32 least = std::min(tuning_.chunk_threads * (are_long ? 4 : 1), tuning_.round_threads);
    const u32 threads = room.threads(std::clamp<u64>(k_ / 2, least, tuning_.round_threads), length_);
    const u64 chunk = chunk_length(threads);
    const top_k_teams_arguments teams = describe_teams(chunk);

    // Size each list for the worst offsets.
    const u64 splits = std::min(list_.segments, length_ / (chunk + 1));
    const u64 parts = splits == 0 ? 0 : length_ / chunk + splits;
    const u64 chunks = std::min(list_.segments, length_ / (longest_for_teams(&teams) + 1)) + length_ / chunk;
    const auto take = [&](u64 count, u64 bytes) { return out_.scratch(static_cast<i64>(count * bytes)); };
    top_k_chunks_buffers buffers{.keys = keys_,
                                 .valid = valid_,
                                 .chunks = take(chunks, sizeof(listed_chunk)),
                                 .counters = take(CHUNK_COUNTERS, sizeof(u32)),
                                 .part_keys = take(parts * k_, static_cast<u64>(key_bytes_)),
                                 .part_valid = take(parts * k_, select_.has_valid),
                                 .origins = take(parts * k_, sizeof(u64)),
                                 .keys_out = region_of(given_.keys_out),
                                 .indices_out = region_of(given_.indices_out)};
    const region second_round = take(splits, sizeof(listed_chunk));

    add_teams(teams, buffers, second_round);
    if (chunks != 0) add_round({.select = select_}, room, threads, std::min(chunk, length_), chunks, buffers);
    if (splits == 0) return;

    top_k_chunks_arguments second{.select = select_, .round = 1};
    second.select.key_stride = second.select.valid_stride = 1;
    buffers.keys = buffers.part_keys;
    buffers.valid = buffers.part_valid;
    buffers.chunks = second_round;
    add_round(second, room, room.threads(tuning_.round_threads, length_), divide_up(length_, chunk) * k_,
              splits, buffers);
  }

  void add_teams(top_k_teams_arguments arguments, const top_k_chunks_buffers& buffers, region second_round) {
    const u32 threads = std::min(teams_.short_threads, out_.device.max_threads);
    const auto shared_bytes = [&](u32 batch) {
      top_k_teams_arguments tried = arguments;
      tried.offsets.batch = batch;
      return lay_out_top_k_teams(&tried, threads, static_cast<u32>(key_bytes_), !out_.device.has_subgroups)
          .bytes;
    };
    // More segments to a block fill more of its teams, but there must be blocks for the whole device, and
    // shared memory for them all.
    const u32 room =
        std::min(out_.device.shared_bytes,
                 std::max(threads * top_k_tunings[out_.device.row].shared_per_thread, shared_bytes(16)));
    offset_list& list = arguments.offsets;
    const u64 mean_bytes = length_ / list.segments * static_cast<u64>(key_bytes_);
    const u64 most_batched =
        mean_bytes * MOST_BATCHED > tuning_.batch_bytes ? MOST_BATCHED / 2 : MOST_BATCHED;
    list.batch = static_cast<u32>(
        std::clamp<u64>(list.segments / (tuning_.team_waves * blocks_to_fill(threads)), 1, most_batched));
    while (list.batch > 1 && shared_bytes(list.batch) > room) list.batch /= 2;

    const region floors =
        plan_offset_floors(out_, list, given_.offsets, buffers.counters, CHUNK_OFFSETS_DESCEND);
    out_.add(top_k_teams_kernel,
             {key_bytes_, items_are_doubles(out_.device, static_cast<u32>(key_bytes_), true)},
             {divide_up<u64>(list.segments, list.batch), threads, shared_bytes(list.batch)}, arguments,
             {.keys = keys_,
              .valid = valid_,
              .offsets = region_of(given_.offsets),
              .floors = floors,
              .counters = buffers.counters,
              .chunks = buffers.chunks,
              .second_round = second_round,
              .keys_out = buffers.keys_out,
              .indices_out = buffers.indices_out});
  }

  void add_round(top_k_chunks_arguments arguments, const filter_room& room, u32 threads, u64 longest,
                 u64 most_chunks, const top_k_chunks_buffers& buffers) {
    u32 capacity = 0;
    for (u32 i = 0; i <= log2_up(longest); ++i) {
      arguments.methods[i] = room.method(u64{1} << i, threads);
      capacity = std::max<u32>(capacity, arguments.methods[i].capacity);
    }
    const u64 blocks =
        out_.device.fragile_barriers ? most_chunks : std::min(most_chunks, blocks_to_fill(threads));
    out_.add(top_k_chunks_kernel, {key_bytes_}, {blocks, threads, room.shared_bytes(threads, capacity)},
             arguments, buffers);
  }

  void sort_and_take() {
    const u32 threads = std::min(tuning_.move_threads, out_.device.max_threads);
    const any_view numbers =
        out_.scratch_view(length_ <= u64{1} << 31 ? dtype::uint32 : dtype::uint64, dims(length_));
    const int number_bits = 8 * size_of(numbers.dtype());
    const sorted_segments_arguments arguments{select_, list_, static_cast<u32>(number_bits / 8), 0};
    if (length_ != 0) {
      const scratch_scope scope(out_);
      const any_view sorted = out_.scratch_view(given_.keys.dtype(), dims(length_));
      out_.add(number_keys_kernel, {}, {divide_up<u64>(length_, threads), threads}, arguments,
               {.valid = valid_, .numbers = region_of(numbers)});
      plan_segmented_sort(out_, {&given_.keys, &numbers, &sorted, &numbers}, given_.offsets,
                          {.descending = options_.largest, .nans = options_.nans});
      if (options_.valid) {
        plan_segmented_sort(out_, {&numbers, nullptr, &numbers, nullptr}, given_.offsets,
                            {.bits = {number_bits - 1, number_bits}});
      }
    }
    const region descends = out_.scratch(sizeof(u32));
    const region floors = plan_offset_floors(out_, list_, given_.offsets, descends, 0);
    out_.add(take_sorted_kernel, {key_bytes_}, {divide_up<u64>(list_.segments * k_, threads), threads},
             arguments,
             {.keys = keys_,
              .numbers = region_unless_empty(numbers),
              .offsets = region_of(given_.offsets),
              .descends = descends,
              .floors = floors,
              .keys_out = region_of(given_.keys_out),
              .indices_out = region_of(given_.indices_out)});
  }

  plan& out_;
  const segmented_top_k_operands& given_;
  const top_k_options& options_;
  const segments_tuning& tuning_;
  const segmented_tuning& teams_;
  u64 length_, k_;
  int key_bytes_;
  offset_list list_;
  region keys_, valid_;
  segment_selection select_;
};

}  // namespace

void plan_segmented_top_k(plan& out, const segmented_top_k_operands& given, const top_k_options& options) {
  const scratch_scope scope(out);
  segmented_selector(out, given, options).add_launches();
}

}  // namespace lanesort::detail
