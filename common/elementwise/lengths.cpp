#include "common/elementwise/lengths.hpp"

#include "common/arithmetic.hpp"
#include "common/elementwise/per_lane.hpp"
#include "common/layout/layout.hpp"

namespace lanesort::detail {
namespace {

// Operands that are read flat may differ in rank, so a single length loses its axes.
placed_per_lane place_lengths(plan& out, const any_view& keys, axis_set lane, const any_view& lengths) {
  return plan_per_lane<i64>(out, keys, lengths.size() == 1 ? lengths.reshape({}) : lengths, lane);
}

}  // namespace

region plan_lane_ends(plan& out, const any_view& keys, axis_set lane, const any_view& lengths) {
  const auto extent = static_cast<u64>(lane_length(keys.shape(), lane));
  const u64 lanes = static_cast<u64>(keys.size()) / extent;
  const region ends = out.scratch(static_cast<i64>(lanes * sizeof(u64)));
  const scratch_scope scope(out);
  const placed_per_lane placed = place_lengths(out, keys, lane, lengths);
  const u32 threads = std::min(256U, out.device.max_threads);
  out.add(clamp_lengths_kernel, {}, {divide_up<u64>(lanes, threads), threads},
          {placed.operand, lanes, extent}, {.lengths = placed.memory, .lane_ends = ends});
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
