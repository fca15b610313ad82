#include <algorithm>

#include "common/arithmetic.hpp"
#include "common/layout/layout.hpp"
#include "common/order/items.hpp"
#include "common/select/kernels.hpp"
#include "common/select/top_k.hpp"
#include "common/select/tuning.hpp"

namespace lanesort::detail {
namespace {

// Of a chunk. An item's position may have only 16 bits, and must also number the padding past the chunk's
// end.
constexpr u64 max_length = 1 << 15;

u32 kept_for(const top_k_job& job) {
  return std::max<u32>(std::bit_ceil(static_cast<u32>(job.select.k)), least_kept);
}

// With lists this short the kernel spends little more on a key than the filter does.
bool is_light(const top_k_job& job) { return kept_for(job) <= 4; }

u32 shared_bytes(const top_k_job& job, u32 threads, u32 teams) {
  return lay_out_top_k_network(threads, teams,
                               kept_for(job) * item_bytes(static_cast<u32>(job.key_bytes), true))
      .bytes;
}

// The kernel does not tell a next round which slots it has filled, and its positions have 32 bits.
bool may_split(const top_k_job& job) {
  return !job.select.has_lengths && !job.select.has_valid && lane_length(job.select.shape) <= max_top_k_chunk;
}

// Whether one launch of this kernel is the fastest way, wherever the keys lie.
bool is_short(const device_profile& device, const top_k_job& job) {
  const top_k_tuning& tuning = top_k_tunings[device.row];
  return lane_length(job.select.shape) <=
         (is_light(job) ? tuning.light_network_length : tuning.network_length);
}

struct network_shape {
  u32 threads;
  u32 team;
  u64 chunk;
};

network_shape shape_network(const device_profile& device, const top_k_job& job) {
  const top_k_tuning& tuning = top_k_tunings[device.row];
  const u64 lanes = lane_count(job.select.shape), length = lane_length(job.select.shape);
  const bool across = lanes_are_denser(job.select.shape, TOP_K_KEYS);
  const u64 filling = u64{device.compute_units} * tuning.unit_threads / lanes;

  // A few lanes with a light load finish sooner in a block of twice the size, if the kernel is built for
  // that.
  const bool doubles = is_light(job) && !across && !job.select.has_valid &&
                       filling >= 2 * tuning.network_threads && length > 8 * tuning.network_threads;
  u32 threads = std::bit_floor(std::min(tuning.network_threads * (doubles ? 2 : 1), device.max_threads));
  while (shared_bytes(job, threads, threads) > device.shared_bytes) threads /= 2;

  // A team is as large as fills the device, and along a dense lane large enough for loads to share lines.
  const u64 thread_keys = std::min(8 * kept_for(job), tuning.network_thread_keys);
  const u64 sharing = across ? 1 : std::min<u64>(WARP, length / thread_keys);
  const u64 useful = std::min<u64>(threads, divide_up<u64>(length, std::max(kept_for(job), 4U)));
  const auto team = static_cast<u32>(std::bit_floor(std::clamp<u64>(std::max(filling, sharing), 1, useful)));
  if (!may_split(job) || is_short(device, job)) return {threads, team, length};

  // Across lanes a block must take enough of them to use the 32 bytes that a load fetches. Chunks then fill
  // the device in place of larger teams.
  const u64 neighbours = across ? std::min(std::bit_floor(lanes), 32 / static_cast<u64>(job.key_bytes)) : 1;
  const auto narrow = static_cast<u32>(std::clamp<u64>(threads / neighbours, 1, team));
  const u64 chunks = std::min(filling / narrow, length / (narrow * std::max(16U, 4 * kept_for(job))));
  if (chunks < 2 && length <= max_length) return {threads, team, length};
  return {threads, narrow, divide_up(length, std::max(chunks, divide_up(length, max_length)))};
}

}  // namespace

// Across an outer axis only this kernel's loads coalesce, which is worth its arithmetic on longer lanes too.
// A light network also beats the filter where that has no wide loads, or too few keys to repay its start.
bool suits_network(const device_profile& device, const top_k_job& job) {
  if (job.select.k > most_kept || shared_bytes(job, WARP, WARP) > device.shared_bytes) return false;
  if (is_short(device, job)) return true;
  const top_k_tuning& tuning = top_k_tunings[device.row];
  const layout& shape = job.select.shape;
  const bool across = lanes_are_denser(shape, TOP_K_KEYS);
  const u64 keys = lane_count(shape) * lane_length(shape);
  if (!may_split(job)) {
    return across && lane_count(shape) >= u64{WARP} * device.compute_units &&
           lane_length(shape) <= max_length;
  }
  if (is_light(job)) return shape.axis[0].stride[TOP_K_KEYS] != 1 || keys <= tuning.most_light_keys;
  return across && keys >= tuning.least_across_keys;
}

void plan_top_k_network(plan& out, const top_k_job& job) {
  const auto [threads, team, chunk] = shape_network(out.device, job);
  const u64 lanes = lane_count(job.select.shape), chunks = divide_up(lane_length(job.select.shape), chunk);
  const u64 lane_blocks = divide_up<u64>(lanes, threads / team);

  top_k_job first = job;
  const top_k_job next = chunks > 1 ? divert_to_next_round(out, first, chunks, chunk) : top_k_job{};
  // Along a lane, the stores of a team of one or two would each use a sliver of a cache line.
  const bool writes_across = lanes_are_denser(first.select.shape, TOP_K_PAYLOAD_OUT);
  const u64 writers = writes_across || team >= 4 ? team : std::max<u64>(team, std::bit_ceil(job.select.k));
  out.add(top_k_network_kernel,
          {job.key_bytes, static_cast<int>(kept_for(job)),
           items_are_doubles(out.device, static_cast<u32>(job.key_bytes), true), job.select.has_valid},
          {lane_blocks * chunks, threads, shared_bytes(job, threads, threads / team)},
          {.select = first.select,
           .lanes = lanes,
           .team_shift = static_cast<u8>(log2_up(team)),
           .teams_shift = static_cast<u8>(log2_up(threads / team)),
           .reads_across = lanes_are_denser(first.select.shape, TOP_K_KEYS),
           .writes_across = writes_across,
           .chunk_length = static_cast<u32>(chunk),
           .lane_blocks = static_cast<u32>(lane_blocks),
           .writers_shift = log2_up(writers),
           .by_lane_blocks = divisor_of(lane_blocks)},
          {.keys = first.keys,
           .values = first.values,
           .lengths = first.lengths,
           .valid = first.valid,
           .keys_out = first.keys_out,
           .payload_out = first.payload_out});
  if (chunks == 1) return;
  if (is_short(out.device, next)) {
    plan_top_k_network(out, next);
  } else {
    plan_top_k_filter(out, next);
  }
}

}  // namespace lanesort::detail
