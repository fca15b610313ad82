#include "common/reduce/work_split.hpp"

#include <algorithm>
#include <cstdlib>
#include <optional>

#include "common/arithmetic.hpp"
#include "common/layout/layout.hpp"
#include "common/reduce/tuning.hpp"

namespace lanesort::detail {
namespace {

// Lanes, measured in accesses.
struct lane_work {
  const layout& shape;
  bool across;
  u64 access_bytes;
  u64 pace;   // in bytes, between neighbouring elements in the direction of memory
  u64 batch;  // the accesses in flight
  u64 length;
  u64 slots;
  u64 neighbours;    // the slots that lie side by side in memory before their lanes go on
  u64 thread_bytes;  // of shared memory
};

// A thread of a short lane should have a batch to load. The cache joins small reads but not small writes, so
// a stream takes more threads. So do elements a sector apart, as neighbours in memory come sooner if one
// access of a warp asks for them.
u64 worthwhile_phases(const lane_work& work) {
  if (work.thread_bytes == 0) return std::bit_ceil(divide_up(work.length, std::min<u64>(work.batch, 8)));
  const bool sparse = !work.across && work.pace >= sector_bytes;
  return std::bit_floor(std::max<u64>(work.length / (sparse ? 2 : work.batch), 1));
}

// Aims at `run` accesses for each thread.
split_lanes deal(const device_profile& device, const lane_work& work, const reduce_block& block, u64 run) {
  u64 threads = std::bit_floor(std::min(block.threads, device.max_threads));
  while (threads > WARP && threads * work.thread_bytes > device.shared_bytes) threads /= 2;

  // Neighbouring threads read one stretch of memory: as slots across the lanes, and as phases along them.
  const u64 stretch = std::clamp<u64>(block.stretch_bytes / work.access_bytes, 1, WARP);
  const u64 least_slots = std::min(stretch, std::bit_ceil(work.neighbours));
  const u64 least_phases = work.neighbours == work.slots && work.across
                               ? 1
                               : std::min(stretch / least_slots, worthwhile_phases(work));
  const u64 phases =
      std::clamp(std::bit_ceil(divide_up(work.length, run)), least_phases, threads / least_slots);
  const u64 slots =
      std::min(threads / phases, std::max(std::bit_ceil(work.slots), divide_up<u64>(WARP, phases)));

  const u64 parts = std::max<u64>(divide_up(work.length, phases * run), 1);
  const u64 groups = divide_up(work.slots, slots);
  const u64 inner_count = work.across ? groups : parts;
  const u64 batched_run = round_up(divide_up(work.length, phases * parts), work.batch);
  return {{.shape = work.shape,
           .lanes = lane_count(work.shape),
           .length = work.length,
           .across = work.across,
           .slots_log2 = log2_up(slots),
           .phases_log2 = log2_up(phases),
           .run = static_cast<u32>(batched_run),
           .inner_count = static_cast<u32>(inner_count),
           .by_inner_count = divisor_of(inner_count),
           .busiest = static_cast<u32>(std::min(batched_run, divide_up(work.length, phases)))},
          {groups * parts, static_cast<u32>(slots * phases),
           static_cast<u32>(slots * phases * work.thread_bytes)},
          parts};
}

// Blocks that each take whole lanes, if their threads then have few enough steps. Blocks that wait for their
// turn would double the time, so they shrink, as far as the steps allow, until each compute unit gets no more
// threads than the largest block has.
std::optional<split_lanes> deal_whole_lanes(const device_profile& device, const lane_work& work,
                                            reduce_block block) {
  const u64 wave = u64{device.compute_units} * block.threads;
  const u32 least_threads = std::min<u32>(block.threads, 4 * WARP);
  std::optional<split_lanes> dealt;
  for (; block.threads >= least_threads; block.threads /= 2) {
    // With one step to a thread, the parts count the steps that a single block would need.
    const u64 steps = deal(device, work, block, work.batch).parts;
    if (steps > block.steps) break;
    dealt = deal(device, work, block, work.batch * steps);
    if (dealt->grid.blocks * dealt->grid.threads <= wave) break;
  }
  return dealt;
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
  return shape.rank > 1 &&
         (along == 0 ? lane_length(shape) < long_repeat : std::abs(shape.axis[1].stride[0]) < along);
}

u64 neighbouring_lanes(const layout& shape) {
  if (!runs_across(shape)) return 1;
  const i64 along = std::abs(shape.axis[0].stride[0]);
  u64 lanes = 1;
  for (u32 d = 1; d < shape.rank && (along == 0 || std::abs(shape.axis[d].stride[0]) < along); ++d)
    lanes *= shape.axis[d].extent;
  return lanes;
}

bool allows_wide(const layout& shape, int operand, i64 element_bytes) {
  return element_bytes <= WIDEST_IN_VECTOR &&
         is_whole_vectors(shape, operand, runs_across(shape) ? 1 : 0,
                          static_cast<u32>(LANESORT_VECTOR_LENGTH(element_bytes, true)));
}

split_lanes split_work(const device_profile& device, const layout& shape, i64 element_bytes, bool wide,
                       u32 summary_bytes) {
  const reduce_tuning& tuning = reduce_tunings[device.row];
  const bool across = runs_across(shape);
  const auto vector_length = static_cast<u64>(LANESORT_VECTOR_LENGTH(element_bytes, wide));
  const lane_work work{
      .shape = shape,
      .across = across,
      .access_bytes = vector_length * static_cast<u64>(element_bytes),
      .pace = static_cast<u64>(std::abs(shape.axis[across ? 1 : 0].stride[0]) * element_bytes),
      .batch = static_cast<u64>(LANESORT_SPLIT_ACCESSES(element_bytes, wide)),
      .length = lane_length(shape) / (across ? 1 : vector_length),
      .slots = lane_count(shape) / (across ? vector_length : 1),
      .neighbours = neighbouring_lanes(shape) / (across ? vector_length : 1),
      .thread_bytes = summary_bytes * (across ? vector_length : 1)};

  // Long runs repay a thread's set-up or its merges of moments, but there must be enough threads to fill the
  // device.
  const reduce_block& block = summary_bytes != 0 ? tuning.fold : tuning.stream;
  const u64 accesses = work.length * work.slots;
  const u64 fair_steps = accesses / (work.batch * device.compute_units * tuning.threads_per_unit);
  const u64 costly_set_up = !wide ? 4 : across ? 2 : 1;
  // The error of a run's moments grows with its length, which only the results of 16-bit floats do not show.
  const u64 costly_merges =
      summary_bytes > 8 && element_bytes == 2 && fair_steps >= u64{4} * block.steps ? 2 : 1;
  const u64 most_steps = (summary_bytes != 0 ? costly_merges : costly_set_up) * block.steps;
  const split_lanes usual =
      deal(device, work, block, work.batch * std::clamp<u64>(fair_steps, 1, most_steps));
  if (summary_bytes == 0 || usual.parts == 1) return usual;

  const std::optional<split_lanes> whole = deal_whole_lanes(device, work, tuning.whole_lanes);
  if (!whole) return usual;
  const u64 busy_units = std::min<u64>(whole->grid.blocks, device.compute_units);
  // An element with gaps around it is fetched with them, up to a sector.
  const u64 fetched_bytes = std::max(work.access_bytes, std::min(work.pace, sector_bytes));
  return accesses * fetched_bytes <= brief_block_bytes * busy_units ? *whole : usual;
}

}  // namespace lanesort::detail
