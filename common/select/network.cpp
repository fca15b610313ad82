#include <algorithm>

#include "common/arithmetic.hpp"
#include "common/layout/layout.hpp"
#include "common/order/items.hpp"
#include "common/select/kernels.hpp"
#include "common/select/top_k.hpp"
#include "common/select/tuning.hpp"

namespace lanesort::detail {
namespace {

// An item's position may have only 16 bits, and must also number the padding past the lane's end.
constexpr u64 max_length = 1 << 15;

int kept_for(const top_k_job& job) { return job.select.k <= few_kept ? few_kept : most_kept; }

u32 shared_bytes(const top_k_job& job, u32 threads) {
  return top_k_network_columns(threads) * static_cast<u32>(kept_for(job)) *
         item_bytes(static_cast<u32>(job.key_bytes), true);
}

}  // namespace

// Across an outer axis only this kernel's loads coalesce, which is worth its arithmetic on longer lanes too.
bool suits_network(const device_profile& device, const top_k_job& job) {
  const layout& shape = job.select.shape;
  const bool across =
      lanes_are_denser(shape, TOP_K_KEYS) && lane_count(shape) >= u64{WARP} * device.compute_units;
  return job.select.k <= most_kept && shared_bytes(job, WARP) <= device.shared_bytes &&
         lane_length(shape) <= (across ? max_length : top_k_tunings[device.row].network_length);
}

void plan_top_k_network(plan& out, const top_k_job& job) {
  const top_k_tuning& tuning = top_k_tunings[out.device.row];
  const u64 lanes = lane_count(job.select.shape), length = lane_length(job.select.shape);
  const bool lanes_fastest = lanes_are_denser(job.select.shape, TOP_K_KEYS);
  u32 threads = std::bit_floor(std::min(tuning.network_threads, out.device.max_threads));
  while (shared_bytes(job, threads) > out.device.shared_bytes) threads /= 2;

  // A team is as large as fills the device, and along a dense lane large enough for loads to share lines.
  const u64 filling = u64{out.device.compute_units} * tuning.unit_threads / lanes;
  const u64 sharing = lanes_fastest ? 1 : std::min<u64>(WARP, length / tuning.network_thread_keys);
  const u64 useful = std::min<u64>(threads, divide_up(length, static_cast<u64>(kept_for(job))));
  const u64 team = std::bit_floor(std::clamp<u64>(std::max(filling, sharing), 1, useful));
  out.add(top_k_network_kernel,
          {job.key_bytes, kept_for(job), items_are_doubles(out.device, static_cast<u32>(job.key_bytes), true),
           job.select.has_valid},
          {divide_up(lanes, threads / team), threads, shared_bytes(job, threads)},
          {job.select, lanes, log2_up(team), lanes_fastest},
          {.keys = job.keys,
           .values = job.values,
           .lengths = job.lengths,
           .valid = job.valid,
           .keys_out = job.keys_out,
           .payload_out = job.payload_out});
}

}  // namespace lanesort::detail
