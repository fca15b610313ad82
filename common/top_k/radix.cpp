#include <algorithm>

#include "common/arithmetic.hpp"
#include "common/layout.hpp"
#include "common/sort/sort.hpp"
#include "common/top_k/kernels.hpp"
#include "common/top_k/top_k.hpp"
#include "common/top_k/tuning.hpp"

namespace lanesort::detail {

void plan_top_k_radix(plan& out, const top_k_job& job) {
  const top_k_tuning& tuning = top_k_tunings[out.device.row];
  const u64 lanes = lane_count(job.select.shape), length = lane_length(job.select.shape);
  const u32 threads =
      std::bit_floor(std::min({tuning.max_threads, out.device.max_threads, u32{SELECT_DIGITS}}));
  const u64 filling = divide_up(u64{out.device.compute_units} * tuning.unit_threads, threads * lanes);
  const u64 chunk = std::clamp<u64>(divide_up(length, filling), tuning.min_radix_chunk, max_top_k_chunk);
  const u64 chunks = divide_up(length, chunk), blocks = lanes * chunks;

  // One piece of scratch holds the select's state, and two more what it finds.
  const u64 tally_bytes = blocks * sizeof(chunk_tally), count_bytes = blocks * SELECT_DIGITS * sizeof(u32);
  const region counts =
      out.scratch(static_cast<i64>(count_bytes + tally_bytes + lanes * sizeof(select_progress)));
  const region tallies = counts + static_cast<i64>(count_bytes);
  const region progress = tallies + static_cast<i64>(tally_bytes);
  const dims found_shape{lanes, job.select.k};
  const any_view words =
      scratch_view(out, widened(dtype::uint8, static_cast<std::size_t>(job.key_bytes)), found_shape);
  const any_view positions =
      scratch_view(out, length >> 32 == 0 ? dtype::uint32 : dtype::uint64, found_shape);

  top_k_radix_arguments arguments{job.select,
                                  lanes,
                                  static_cast<u32>(chunks),
                                  static_cast<u32>(chunk),
                                  8 * static_cast<u32>(job.key_bytes),
                                  static_cast<u32>(size_of(positions.dtype()))};
  while (arguments.shift > 0) {
    arguments.shift -= SELECT_DIGIT_BITS;
    out.add(top_k_count_kernel, {job.key_bytes}, {blocks, threads, SELECT_DIGITS * sizeof(u32)}, arguments,
            {job.keys, job.lengths, progress, counts});
    out.add(top_k_choose_kernel, {job.key_bytes}, {lanes, threads, SELECT_DIGITS * sizeof(u64)}, arguments,
            {job.lengths, counts, progress, tallies});
  }
  out.add(top_k_collect_kernel, {job.key_bytes}, {blocks, threads, 4 * sizeof(u32)}, arguments,
          {job.keys, job.lengths, progress, tallies, region_of(words), region_of(positions)});
  if (job.select.sorted) plan_sort(out, {&words, &positions, &words, &positions}, {});
  out.add(top_k_emit_kernel, {job.key_bytes}, {divide_up(lanes * job.select.k, threads), threads}, arguments,
          {job.keys, job.values, job.lengths, job.keys_out, job.payload_out, region_of(words),
           region_of(positions)});
}

}  // namespace lanesort::detail
