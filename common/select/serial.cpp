// The top-k of a CPU; see kernels/select/serial/serial_select.h.

#include <algorithm>
#include <numeric>

#include "common/layout/layout.hpp"
#include "common/order/ordering.hpp"
#include "common/select/top_k.hpp"
#include "common/select/tuning.hpp"
#include "generated/serial_collect_kernel.hpp"
#include "generated/serial_top_k_kernel.hpp"

namespace lanesort::detail {
namespace {

constexpr kernel serial_top_k_kernel(serial_top_k_file);
constexpr kernel serial_collect_kernel(serial_collect_file);

// The candidates that a chunk of this length can come to have.
u64 most_candidates(const device_profile& device, u64 k, u64 length) {
  const serial_top_k_tuning& tuning = serial_top_k_tunings[device.row];
  return std::min(k + std::max<u64>(k, tuning.least_surplus) + tuning.stretch, length);
}

sieve_sizes sieve_for(const device_profile& device, u64 k) {
  const u32 stretch = serial_top_k_tunings[device.row].stretch;
  return {static_cast<u32>(most_candidates(device, k, ~u64{0}) - stretch), stretch};
}

bool fits_shared_memory(const device_profile& device, const top_k_job& job) {
  const u32 candidate_bytes = word_bytes(static_cast<u32>(job.key_bytes)) + sizeof(u32);
  return most_candidates(device, job.select.k, lane_length(job.select.shape)) <=
         std::min(serial_top_k_tunings[device.row].most_candidates, most_ordered(device, candidate_bytes));
}

// Lanes are split where they would leave cores idle, but a chunk must be long beside its k results.
u64 chunk_length(const device_profile& device, const top_k_job& job) {
  const serial_top_k_tuning& tuning = serial_top_k_tunings[device.row];
  const u64 lanes = lane_count(job.select.shape), length = lane_length(job.select.shape);
  const u64 units = device.compute_units;
  const u64 wanted = lanes >= 4 * units ? 1 : units / std::gcd(lanes, units);
  const u64 most = length / std::max<u64>(tuning.least_chunk, tuning.chunk_keys_a_result * job.select.k);
  return divide_up(length, std::max(std::min(wanted, most), divide_up(length, max_top_k_chunk)));
}

void plan_in_shared_memory(plan& out, const top_k_job& job) {
  const u64 chunk = chunk_length(out.device, job);
  const u64 lane_chunks = divide_up(lane_length(job.select.shape), chunk);
  const u64 chunks = lane_count(job.select.shape) * lane_chunks;
  const u32 batch = serial_batch(out.device, chunks, chunk, serial_top_k_tunings[out.device.row].block_keys);
  const auto candidates = static_cast<u32>(most_candidates(out.device, job.select.k, chunk));
  const ordering_layout room = lay_out_ordering(candidates, word_bytes(static_cast<u32>(job.key_bytes)));

  top_k_job first = job;
  const top_k_job next = lane_chunks > 1 ? divert_to_next_round(out, first, lane_chunks, chunk) : top_k_job{};
  out.add(serial_top_k_kernel, {job.key_bytes},
          {divide_up<u64>(chunks, batch), 1, room.bytes + candidates * u32{sizeof(u32)}},
          {first.select, sieve_for(out.device, job.select.k), chunks, static_cast<u32>(lane_chunks),
           static_cast<u32>(chunk), batch, candidates},
          {.keys = first.keys,
           .values = first.values,
           .lengths = first.lengths,
           .valid = first.valid,
           .keys_out = first.keys_out,
           .payload_out = first.payload_out,
           .filled_out = next.lengths});
  if (lane_chunks > 1) plan_in_shared_memory(out, next);
}

void plan_in_scratch(plan& out, const top_k_job& job) {
  const u64 lanes = lane_count(job.select.shape);
  const collected_words found = scratch_for_collected(out, job, job.select.k);
  {
    // The candidates' room is free again for the sort.
    const scratch_scope scope(out);
    const u64 blocks = std::min<u64>(lanes, out.device.compute_units);
    const u64 room = most_candidates(out.device, job.select.k, lane_length(job.select.shape)) + WORD_GROUP;
    const region words =
        out.scratch(static_cast<i64>(blocks * room * word_bytes(static_cast<u32>(job.key_bytes))));
    const region positions = out.scratch(static_cast<i64>(blocks * room * sizeof(u32)));
    out.add(serial_collect_kernel, {job.key_bytes}, {blocks, 1},
            {job.select, sieve_for(out.device, job.select.k), lanes, room},
            {.keys = job.keys,
             .lengths = job.lengths,
             .valid = job.valid,
             .candidate_words = words,
             .candidate_positions = positions,
             .words_out = region_of(found.words),
             .positions_out = region_of(found.positions)});
  }
  plan_emit(out, job, found);
}

}  // namespace

bool suits_serial_top_k(const device_profile& device, const top_k_job& job) {
  return runs_serially(device) &&
         (fits_shared_memory(device, job) || lane_length(job.select.shape) <= max_top_k_chunk);
}

void plan_serial_top_k(plan& out, const top_k_job& job) {
  if (fits_shared_memory(out.device, job)) {
    plan_in_shared_memory(out, job);
  } else {
    plan_in_scratch(out, job);
  }
}

}  // namespace lanesort::detail
