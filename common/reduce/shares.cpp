#include "common/reduce/shares.hpp"

#include <algorithm>
#include <cstdlib>

#include "common/arithmetic.hpp"
#include "common/layout.hpp"

namespace lanesort::detail {
namespace {

struct block_tuning {
  u32 threads;
  u32 stretch_bytes;  // what neighbouring threads should read in one piece
  u32 steps;          // the most batches of accesses in a thread's run; in a fold each adds a rounding error
};

struct share_tuning {
  block_tuning stream;  // where threads exchange nothing
  block_tuning fold;
  block_tuning whole_lanes;  // spares a small fold its next pass
  u32 threads_per_unit;      // a thread's run grows once there is work for this many on each compute unit
};

constexpr tuning_table<share_tuning> tunings{.hopper = {{128, 256, 1}, {256, 256, 8}, {1024, 128, 8}, 512},
                                             .nvidia = {{128, 256, 1}, {256, 256, 8}, {1024, 128, 8}, 512},
                                             .gpu = {{256, 128, 2}, {256, 128, 8}, {256, 128, 8}, 1024},
                                             .cpu = {{32, 64, 8}, {32, 64, 8}, {32, 64, 8}, 128},
                                             .miniature = {{32, 32, 2}, {32, 32, 2}, {64, 32, 3}, 32}};

// A lane along memory of this many bytes is read at full speed.
constexpr u64 long_lane_bytes = 1024;

// A block reads this much in less time than another pass takes.
constexpr u64 brief_block_bytes = 128 << 10;

// Lanes, measured in accesses.
struct lane_work {
  const layout& shape;
  bool across;
  u64 access_bytes;
  u64 batch;  // the accesses in flight
  u64 length;
  u64 slots;
  u64 thread_bytes;  // of shared memory
};

// A thread of a short lane should have a batch to load. The cache joins small reads but not small writes, so
// a stream takes more threads.
u64 worthwhile_phases(const lane_work& work) {
  if (work.thread_bytes == 0) return std::bit_ceil(divide_up(work.length, std::min<u64>(work.batch, 8)));
  return std::bit_floor(std::max<u64>(work.length / work.batch, 1));
}

// Aims at `run` accesses for each thread.
shared_lanes deal(const device_profile& device, const lane_work& work, const block_tuning& block, u64 run) {
  u64 threads = std::bit_floor(std::min(block.threads, device.max_threads));
  while (threads > WARP && threads * work.thread_bytes > device.shared_bytes) threads /= 2;

  // Neighbouring threads read one stretch of memory: as slots across the lanes, or as phases along one.
  const u64 stretch = std::clamp<u64>(block.stretch_bytes / std::bit_floor(work.access_bytes), 1, WARP);
  const u64 least_slots = work.across ? std::min(stretch, std::bit_ceil(work.slots)) : 1;
  const u64 least_phases = work.across ? 1 : std::min(stretch, worthwhile_phases(work));
  const u64 phases =
      std::clamp(std::bit_ceil(divide_up(work.length, run)), least_phases, threads / least_slots);
  const u64 slots =
      std::min(threads / phases, std::max(std::bit_ceil(work.slots), divide_up<u64>(WARP, phases)));

  const u64 parts = std::max<u64>(divide_up(work.length, phases * run), 1);
  const u64 groups = divide_up(work.slots, slots);
  const u64 inner_count = work.across ? groups : parts;
  return {{.shape = work.shape,
           .lanes = lane_count(work.shape),
           .length = work.length,
           .across = work.across,
           .slots_log2 = log2_up(slots),
           .phases_log2 = log2_up(phases),
           .run = static_cast<u32>(round_up(divide_up(work.length, phases * parts), work.batch)),
           .inner_count = static_cast<u32>(inner_count),
           .by_inner_count = divisor_of(inner_count)},
          {groups * parts, static_cast<u32>(slots * phases),
           static_cast<u32>(slots * phases * work.thread_bytes)},
          parts};
}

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
  const lane_work work{.shape = shape,
                       .across = across,
                       .access_bytes = span * static_cast<u64>(element_bytes),
                       .batch = static_cast<u64>(LANESORT_SHARE_ACCESSES(element_bytes, wide)),
                       .length = lane_length(shape) / (across ? 1 : span),
                       .slots = lane_count(shape) / (across ? span : 1),
                       .thread_bytes = summary_bytes * (across ? span : 1)};

  // Long runs repay a thread's set-up, but there must be enough threads to fill the device.
  const block_tuning& block = summary_bytes != 0 ? tuning.fold : tuning.stream;
  const u64 accesses = work.length * work.slots;
  const u64 fair_steps = accesses / (work.batch * device.compute_units * tuning.threads_per_unit);
  const u64 costly_set_up = !wide ? 4 : across ? 2 : 1;
  const u64 most_steps = summary_bytes != 0 ? block.steps : costly_set_up * block.steps;
  const shared_lanes usual =
      deal(device, work, block, work.batch * std::clamp<u64>(fair_steps, 1, most_steps));
  if (summary_bytes == 0 || usual.parts == 1) return usual;

  // With one step to a thread, the parts count the steps that a single block would need.
  const u64 steps = deal(device, work, tuning.whole_lanes, work.batch).parts;
  if (steps > tuning.whole_lanes.steps) return usual;
  const shared_lanes whole = deal(device, work, tuning.whole_lanes, work.batch * steps);
  const u64 busy_units = std::min<u64>(whole.grid.blocks, device.compute_units);
  return accesses * work.access_bytes <= brief_block_bytes * busy_units ? whole : usual;
}

}  // namespace lanesort::detail
