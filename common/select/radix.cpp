#include <algorithm>

#include "common/arithmetic.hpp"
#include "common/elementwise/clear_counters.hpp"
#include "common/layout/layout.hpp"
#include "common/select/kernels.hpp"
#include "common/select/top_k.hpp"
#include "common/select/tuning.hpp"
#include "common/sort/sort.hpp"

namespace lanesort::detail {
namespace {

u32 radix_threads(const device_profile& device) {
  return std::bit_floor(std::min(top_k_tunings[device.row].radix_threads, device.max_threads));
}

top_k_radix_arguments sizes_of_select(const device_profile& device, const top_k_job& job) {
  const top_k_tuning& tuning = top_k_tunings[device.row];
  const u64 lanes = lane_count(job.select.shape), length = lane_length(job.select.shape), k = job.select.k;
  const u64 filling =
      std::max<u64>(u64{device.compute_units} * tuning.unit_threads / (radix_threads(device) * lanes), 1);
  const u64 chunk = std::clamp<u64>(round_up<u64>(divide_up(length, filling), 128), tuning.min_radix_chunk,
                                    std::min<u64>(max_top_k_chunk, tuning.table_keys));
  const u64 chunks = divide_up(length, chunk), chunks_per_table = tuning.table_keys / chunk;
  return {.select = job.select,
          .lanes = lanes,
          // Sorting a few more long words than k most often spares the last pass over the keys.
          .slots = job.select.sorted && job.key_bytes >= 4 ? std::min(length, k + k / 32) : k,
          .chunks = static_cast<u32>(chunks),
          .chunk_length = static_cast<u32>(chunk),
          .tables = static_cast<u32>(divide_up(chunks, chunks_per_table)),
          .chunks_per_table = static_cast<u32>(chunks_per_table)};
}

}  // namespace

collected_words scratch_for_collected(plan& out, const top_k_job& job, u64 slots) {
  const dims shape{lane_count(job.select.shape), slots};
  return {out.scratch_view(widened(dtype::uint8, static_cast<std::size_t>(job.key_bytes)), shape),
          out.scratch_view(lane_length(job.select.shape) >> 32 == 0 ? dtype::uint32 : dtype::uint64, shape)};
}

void plan_emit(plan& out, const top_k_job& job, const collected_words& found) {
  if (job.select.sorted) plan_sort(out, {&found.words, &found.positions, &found.words, &found.positions}, {});
  const u64 lanes = lane_count(job.select.shape);
  const u32 threads = radix_threads(out.device);
  // Where lanes are neighbours in the outputs, neighbouring threads take up to 16 of them.
  const u32 lane_shift =
      lanes_are_denser(job.select.shape, TOP_K_PAYLOAD_OUT) ? std::min(log2_up(lanes), 4U) : 0;
  const u64 lane_blocks = divide_up<u64>(job.select.k, threads >> lane_shift);
  out.add(top_k_emit_kernel, {job.key_bytes}, {divide_up(lanes, u64{1} << lane_shift) * lane_blocks, threads},
          {.select = job.select,
           .lanes = lanes,
           .slots = static_cast<u64>(found.words.shape()[1]),
           .position_bytes = static_cast<u32>(size_of(found.positions.dtype())),
           .lane_shift = lane_shift,
           .lane_blocks = static_cast<u32>(lane_blocks)},
          {.keys = job.keys,
           .values = job.values,
           .keys_out = job.keys_out,
           .payload_out = job.payload_out,
           .words = region_of(found.words),
           .positions = region_of(found.positions)});
}

void plan_top_k_radix(plan& out, const top_k_job& job) {
  top_k_radix_arguments arguments = sizes_of_select(out.device, job);
  const collected_words found = scratch_for_collected(out, job, arguments.slots);
  arguments.position_bytes = static_cast<u32>(size_of(found.positions.dtype()));
  {
    // The select's own state is free again for the sort.
    const scratch_scope scope(out);
    const u32 threads = radix_threads(out.device);
    const u64 blocks = arguments.lanes * arguments.chunks;
    const select_state_layout at = lay_out_select_state(&arguments, static_cast<u32>(job.key_bytes));
    const region state = out.scratch(static_cast<i64>(at.bytes));
    plan_clear_counters(out, state, at.progress / sizeof(u32));
    for (; arguments.pass < select_passes(static_cast<u32>(job.key_bytes)); ++arguments.pass) {
      out.add(top_k_count_kernel, {job.key_bytes}, {blocks, threads, SELECT_DIGITS * sizeof(u32)}, arguments,
              {.keys = job.keys, .lengths = job.lengths, .valid = job.valid, .state = state});
    }
    out.add(top_k_collect_kernel, {job.key_bytes}, {blocks, threads, 2 * sizeof(u64)}, arguments,
            {.keys = job.keys,
             .lengths = job.lengths,
             .valid = job.valid,
             .state = state,
             .words_out = region_of(found.words),
             .positions_out = region_of(found.positions)});
  }
  plan_emit(out, job, found);
}

}  // namespace lanesort::detail
