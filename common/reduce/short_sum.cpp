#include "common/reduce/short_sum.hpp"

#include <cstdlib>

#include "common/arithmetic.hpp"
#include "common/layout/layout.hpp"
#include "common/layout/short_layout.hpp"
#include "common/reduce/kernels.hpp"
#include "common/reduce/tuning.hpp"

namespace lanesort::detail {
namespace {

bool fits_short_axes(const layout& shape) {
  u64 span = lane_count(shape);
  for (const layout_axis& axis : std::span(shape.axis, shape.rank)) {
    const i64 stride = std::max(std::abs(axis.stride[0]), std::abs(axis.stride[1]));
    span += (axis.extent - 1) * static_cast<u64>(stride);
  }
  return span >> 30 == 0;
}

// The longest of these lanes that one thread adds up faster than several.
u64 longest_for_thread(const device_profile& device, const layout& shape, dtype type) {
  const auto element_bytes = static_cast<u64>(size_of(type));
  const u64 lanes = lane_count(shape);
  const u64 row = neighbouring_lanes(shape);
  const bool is_packed = !is_float(type) && element_bytes < 4 && allows_wide(shape, 0, size_of(type));
  if (row * element_bytes < short_sums.least_row_bytes) {
    if (row > 1 && !is_packed) return short_sums.longest_across_few;
    // Many terms that lie a sector apart are fetched sooner by neighbouring threads.
    const auto pace = static_cast<u64>(std::abs(shape.axis[0].stride[0])) * element_bytes;
    if (row == 1 && pace >= sector_bytes && lanes * lane_length(shape) > short_sums.few_lanes) return 1;
    return lanes <= short_sums.few_lanes ? short_sums.longest_of_few : short_sums.longest;
  }
  if (is_packed) return short_sums.longest_of_packed;
  const bool fills = 2 * lanes >= u64{device.compute_units} * reduce_tunings[device.row].threads_per_unit;
  return fills ? short_sums.longest_of_many_across : short_sums.longest_across;
}

}  // namespace

bool try_short_sum(plan& out, dtype type, layout shape, region source, region destination) {
  if (std::count_if(shape.axis, shape.axis + shape.rank, is_reduced) > 1) return false;
  shape = with_best_lane(shape, 1, size_of(type));
  if (shape.rank == 1) return false;
  simplify(shape);
  const u64 length = lane_length(shape), lanes = lane_count(shape);
  if (length == 0 || length > longest_for_thread(out.device, shape, type) || !fits_short_axes(shape))
    return false;

  // A thread takes as many lanes as keep all its loads busy, if there are enough to fill the device.
  const reduce_tuning& tuning = reduce_tunings[out.device.row];
  const u64 spare = lanes / (u64{out.device.compute_units} * tuning.threads_per_unit);
  const u64 each =
      std::bit_floor(std::clamp<u64>(std::min(SHORT_SUM_LOADS / length, spare), 1, MOST_SHORT_LANES));
  const u32 threads = std::min(tuning.stream.threads, out.device.max_threads);
  short_sum_arguments arguments{.lanes = static_cast<u32>(lanes), .rank = shape.rank};
  shorten_axes(shape, arguments.axis);
  out.add(is_float(type) ? short_sum_kernel : short_integer_sum_kernel,
          {static_cast<int>(each), size_of(type), number_kind_of(type)},
          {divide_up(lanes, each * threads), threads}, arguments,
          {.source = source, .destination = destination});
  return true;
}

}  // namespace lanesort::detail
