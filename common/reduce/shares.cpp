#include "common/reduce/shares.hpp"

#include <algorithm>
#include <cstdlib>

#include "common/arithmetic.hpp"
#include "common/layout.hpp"

namespace lanesort::detail {
namespace {

struct share_tuning {
  u32 threads;
  u32 threads_per_unit;  // a thread's run grows once there is work for this many on each compute unit
  u32 fold_steps;        // the most batches of accesses in a thread's run; each adds a rounding error
  u32 stream_steps;      // the same where threads exchange nothing
  u32 stretch_bytes;     // what neighbouring threads should read in one piece
};

constexpr tuning_table<share_tuning> tunings{.hopper = {256, 2048, 8, 4, 256},
                                             .nvidia = {256, 2048, 8, 4, 256},
                                             .gpu = {256, 2048, 8, 4, 128},
                                             .cpu = {32, 128, 8, 8, 64},
                                             .miniature = {32, 32, 2, 2, 32}};

// A lane along memory of this many bytes is read at full speed.
constexpr u64 long_lane_bytes = 1024;

// A run may grow this much where that spares a pass.
constexpr u64 most_stretch = 4;

}  // namespace

layout with_best_lane(layout shape, int first_still, i64 element_bytes) {
  layout_axis* const end = shape.axis + shape.rank;
  layout_axis* best = end;
  for (layout_axis* axis = shape.axis; axis != end; ++axis) {
    if (std::any_of(axis->stride + first_still, std::end(axis->stride),
                    [](i64 stride) { return stride != 0; }))
      continue;
    if (best == end || axis->extent > best->extent) best = axis;
    if (axis == shape.axis && axis->extent * static_cast<u64>(element_bytes) >= long_lane_bytes) break;
  }
  if (best == end) shape.axis[shape.rank++] = {1, divisor_of(1), {}};
  std::rotate(shape.axis, best, best + 1);
  shape.lane_rank = 1;
  return shape;
}

bool runs_across(const layout& shape) {
  const i64 along = std::abs(shape.axis[0].stride[0]);
  return shape.rank > 1 && (along == 0 || std::abs(shape.axis[1].stride[0]) < along);
}

bool allows_wide(const layout& shape, int operand, i64 element_bytes) {
  return has_wide_variant(element_bytes) &&
         is_whole_spans(shape, operand, runs_across(shape) ? 1 : 0,
                        static_cast<u32>(LANESORT_SHARE_SPAN(element_bytes, true)));
}

shared_lanes share_lanes(const device_profile& device, const layout& shape, i64 element_bytes, bool wide,
                         u32 summary_bytes) {
  const share_tuning& tuning = tunings[device.row];
  const bool across = runs_across(shape);
  const auto span = static_cast<u64>(LANESORT_SHARE_SPAN(element_bytes, wide));
  const u64 batch = LANESORT_SHARE_ACCESSES(element_bytes, wide);
  const u64 length = lane_length(shape) / (across ? 1 : span);
  const u64 all_slots = lane_count(shape) / (across ? span : 1);
  const u64 thread_bytes = summary_bytes * (across ? span : 1);
  u64 threads = std::bit_floor(std::min(tuning.threads, device.max_threads));
  while (threads > WARP && threads * thread_bytes > device.shared_bytes) threads /= 2;

  // Long runs repay a thread's set-up, but there must be enough threads to fill the device.
  const u64 longest_run = batch * (summary_bytes != 0 ? tuning.fold_steps : tuning.stream_steps);
  const u64 fair_run = length * all_slots / (u64{device.compute_units} * tuning.threads_per_unit);
  u64 run = std::clamp(fair_run / batch * batch, batch, longest_run);

  // Neighbouring threads read one stretch of memory: as slots across the lanes, or as phases along one.
  const u64 stretch =
      std::clamp<u64>(tuning.stretch_bytes / (span * static_cast<u64>(element_bytes)), 1, WARP);
  const u64 least_slots = across ? std::min(stretch, std::bit_ceil(all_slots)) : 1;
  const u64 least_phases = across ? 1 : std::min(stretch, std::bit_ceil(divide_up(length, batch)));
  const u64 phases = std::clamp(std::bit_ceil(divide_up(length, run)), least_phases, threads / least_slots);
  const u64 slots =
      std::min(threads / phases, std::max(std::bit_ceil(all_slots), divide_up<u64>(WARP, phases)));

  if (summary_bytes != 0 && length <= phases * std::min(longest_run, most_stretch * run)) run = longest_run;
  const u64 parts = std::max<u64>(divide_up(length, phases * run), 1);
  const u64 groups = divide_up(all_slots, slots);
  const u64 inner_count = across ? groups : parts;
  return {{.shape = shape,
           .lanes = lane_count(shape),
           .length = length,
           .across = across,
           .slots_log2 = log2_up(slots),
           .phases_log2 = log2_up(phases),
           .run = static_cast<u32>(round_up(divide_up(length, phases * parts), batch)),
           .inner_count = static_cast<u32>(inner_count),
           .by_inner_count = divisor_of(inner_count)},
          {groups * parts, static_cast<u32>(slots * phases), static_cast<u32>(slots * phases * thread_bytes)},
          parts};
}

}  // namespace lanesort::detail
