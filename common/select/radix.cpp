#include <algorithm>

#include "common/arithmetic.hpp"
#include "common/layout/layout.hpp"
#include "common/select/kernels.hpp"
#include "common/select/top_k.hpp"
#include "common/select/tuning.hpp"
#include "common/sort/sort.hpp"

namespace lanesort::detail {
namespace {

u32 radix_threads(const device_profile& device) {
  return std::bit_floor(
      std::min({top_k_tunings[device.row].max_threads, device.max_threads, u32{SELECT_DIGITS}}));
}

}  // namespace

collected_words scratch_for_collected(plan& out, const top_k_job& job) {
  const dims shape{lane_count(job.select.shape), job.select.k};
  return {out.scratch_view(widened(dtype::uint8, static_cast<std::size_t>(job.key_bytes)), shape),
          out.scratch_view(lane_length(job.select.shape) >> 32 == 0 ? dtype::uint32 : dtype::uint64, shape)};
}

void plan_emit(plan& out, const top_k_job& job, const collected_words& found) {
  if (job.select.sorted) plan_sort(out, {&found.words, &found.positions, &found.words, &found.positions}, {});
  const u64 lanes = lane_count(job.select.shape);
  const u32 threads = radix_threads(out.device);
  out.add(top_k_emit_kernel, {job.key_bytes}, {divide_up(lanes * job.select.k, threads), threads},
          {.select = job.select,
           .lanes = lanes,
           .position_bytes = static_cast<u32>(size_of(found.positions.dtype()))},
          {.keys = job.keys,
           .values = job.values,
           .keys_out = job.keys_out,
           .payload_out = job.payload_out,
           .words = region_of(found.words),
           .positions = region_of(found.positions)});
}

void plan_top_k_radix(plan& out, const top_k_job& job) {
  const top_k_tuning& tuning = top_k_tunings[out.device.row];
  const u64 lanes = lane_count(job.select.shape), length = lane_length(job.select.shape);
  const u32 threads = radix_threads(out.device);
  const u64 filling = divide_up(u64{out.device.compute_units} * tuning.unit_threads, threads * lanes);
  const u64 chunk = std::clamp<u64>(divide_up(length, filling), tuning.min_radix_chunk, max_top_k_chunk);
  const u64 chunks = divide_up(length, chunk), blocks = lanes * chunks;

  const collected_words found = scratch_for_collected(out, job);
  top_k_radix_arguments arguments{job.select,
                                  lanes,
                                  static_cast<u32>(chunks),
                                  static_cast<u32>(chunk),
                                  8 * static_cast<u32>(job.key_bytes),
                                  static_cast<u32>(size_of(found.positions.dtype()))};
  {
    // The select's own state is free again for the sort.
    const scratch_scope scope(out);
    const region counts = out.scratch(static_cast<i64>(blocks * SELECT_DIGITS * sizeof(u32)));
    const region tallies = out.scratch(static_cast<i64>(blocks * sizeof(chunk_tally)));
    const region progress = out.scratch(static_cast<i64>(lanes * sizeof(select_progress)));
    while (arguments.shift > 0) {
      arguments.shift -= SELECT_DIGIT_BITS;
      out.add(top_k_count_kernel, {job.key_bytes}, {blocks, threads, SELECT_DIGITS * sizeof(u32)}, arguments,
              {.keys = job.keys,
               .lengths = job.lengths,
               .valid = job.valid,
               .progress = progress,
               .counts = counts});
      out.add(top_k_choose_kernel, {job.key_bytes}, {lanes, threads, SELECT_DIGITS * sizeof(u64)}, arguments,
              {.counts = counts, .progress = progress, .tallies = tallies});
    }
    out.add(top_k_collect_kernel, {job.key_bytes}, {blocks, threads, sizeof(u32)}, arguments,
            {.keys = job.keys,
             .lengths = job.lengths,
             .valid = job.valid,
             .progress = progress,
             .tallies = tallies,
             .words_out = region_of(found.words),
             .positions_out = region_of(found.positions)});
  }
  plan_emit(out, job, found);
}

}  // namespace lanesort::detail
