#include "common/elementwise/lengths.hpp"

#include <limits>

#include "common/arithmetic.hpp"
#include "common/elementwise/copy.hpp"
#include "common/layout/layout.hpp"

namespace lanesort::detail {
namespace {

// Operands that are read flat may differ in rank, so a single length loses its axes.
placed_per_lane place_lengths(plan& out, const any_view& keys, axis_set lane, const any_view& lengths) {
  return plan_per_lane<i64>(out, keys, lengths.size() == 1 ? lengths.reshape({}) : lengths, lane);
}

}  // namespace

void plan_clamp(plan& out, const placed_per_lane& integers, u64 count, u64 most, region words) {
  const u32 threads = std::min(256U, out.device.max_threads);
  out.add(clamp_lengths_kernel, {}, {divide_up<u64>(count, threads), threads},
          {integers.operand, count, most}, {.lengths = integers.memory, .lane_ends = words});
}

any_view low_parts(const any_view& words, dtype type) {
  const i64 parts = 8 / size_of(type);
  dims strides = words.strides();
  for (int axis = 0; axis < strides.size(); ++axis) strides[axis] *= parts;
  return {words.memory(), type, words.shape(), strides, words.offset() * parts, false};
}

any_view plan_narrow_lengths(plan& out, const any_view& lengths) {
  const any_view words = out.scratch_view(dtype::int64, lengths.shape());
  const any_view dense = is_dense(lengths) ? lengths : out.scratch_view(dtype::int64, lengths.shape());
  if (!is_dense(lengths)) plan_copy(out, lengths, dense);
  plan_clamp(out, {region_of(dense), {.lane_stride = 1, .entry_bytes = 8}}, static_cast<u64>(words.size()),
             std::numeric_limits<i32>::max(), region_of(words));
  return low_parts(words, dtype::int32);
}

region plan_lane_ends(plan& out, const any_view& keys, axis_set lane, const any_view& lengths) {
  const auto extent = static_cast<u64>(lane_length(keys.shape(), lane));
  const u64 lanes = static_cast<u64>(keys.size()) / extent;
  const region ends = out.scratch(static_cast<i64>(lanes * sizeof(u64)));
  const scratch_scope scope(out);
  plan_clamp(out, place_lengths(out, keys, lane, lengths), lanes, extent, ends);
  return ends;
}

void plan_copy_prefixes(plan& out, const any_view& source, const any_view& destination, axis_set lane,
                        const any_view& lengths) {
  const scratch_scope scope(out);
  const placed_per_lane placed = place_lengths(out, source, lane, lengths);
  const layout shape = collapse(source.shape(), {&source.strides(), &destination.strides()}, lane);
  const u64 extent = lane_length(shape), lanes = lane_count(shape);
  const auto threads =
      static_cast<u32>(std::min<u64>({round_up<u64>(extent, WARP), 256, out.device.max_threads}));
  // One lane may be far longer than the others, so each has enough blocks to keep memory busy.
  const u64 lane_blocks = std::min(divide_up<u64>(extent, 8 * threads), u64{8} * out.device.compute_units);
  out.add(copy_prefixes_kernel, {}, {lanes * lane_blocks, threads},
          {shape, placed.operand, extent, static_cast<u32>(lane_blocks),
           static_cast<u32>(size_of(source.dtype()))},
          {.source = region_of(source), .destination = region_of(destination), .lengths = placed.memory});
}

}  // namespace lanesort::detail
