#include <algorithm>

#include "common/arithmetic.hpp"
#include "common/layout/layout.hpp"
#include "common/select/filter_room.hpp"
#include "common/select/kernels.hpp"
#include "common/select/top_k.hpp"
#include "common/select/tuning.hpp"

namespace lanesort::detail {
namespace {

filter_room room_for(const device_profile& device, const top_k_job& job) {
  return {device, lane_length(job.select.shape), job.select.k, job.key_bytes,
          job.select.shape.axis[0].stride[TOP_K_KEYS] == 1 && !job.select.has_valid};
}

// The sizes of one round.
class filter_sizes {
 public:
  filter_sizes(const device_profile& device, const top_k_job& job)
      : device_(device),
        tuning_(top_k_tunings[device.row]),
        lanes_(lane_count(job.select.shape)),
        length_(lane_length(job.select.shape)),
        k_(job.select.k),
        key_bytes_(static_cast<u64>(job.key_bytes)),
        slot_bytes_(key_bytes_ + job.select.payload_bytes + job.select.has_valid),
        key_cost_(job.select.shape.axis[0].stride[TOP_K_KEYS] == 1 ? divide_up<u64>(key_bytes_, 4) : 4) {}

  // Where lanes are too few to fill the device, each is split into chunks. Two things limit their number: the
  // k results of all chunks must be no more keys for the next round than one chunk has, and must fit scratch
  // of a tenth of the keys' bytes or half a mebibyte.
  u64 chunk_length() const {
    const u64 scratch = std::max(lanes_ * length_ * key_bytes_ / 10, u64{1} << 19);
    const u64 most = std::min({filling_chunks(), std::bit_floor(length_ / tuning_.min_chunk),
                               root_up(length_ / k_ + 1) - 1, scratch / (lanes_ * k_ * slot_bytes_)});
    const u64 chunks = most > 1 && keys_saved(most) * key_cost_ >= tuning_.round_cost ? most : 1;
    const u64 even = divide_up(length_, std::max(chunks, divide_up(length_, max_top_k_chunk)));
    return round_up<u64>(even, SIEVE_LOAD_BYTES);
  }

  // Many small blocks hide each other's pauses; a few blocks must be large to fill the device. Even
  // a short chunk is then done sooner by many threads, as they share the ranking.
  u64 wanted_threads(u64 blocks, u64 chunk) const {
    const u64 ranking = std::min(chunk / 2, std::max<u64>(tuning_.min_threads, k_ / 2));
    const u64 useful = std::max(chunk / tuning_.least_thread_keys, ranking);
    const u64 filling = std::min(u64{device_.compute_units} * tuning_.unit_threads / blocks, useful);
    return std::max(filling, std::min<u64>(tuning_.min_threads, chunk / 32));
  }

 private:
  // One block a compute unit is fastest; two serve where that would leave many units idle.
  u64 filling_chunks() const {
    const u64 units = u64{device_.compute_units} * tuning_.chunks_per_unit;
    return 4 * (units % lanes_) <= units ? units / lanes_ : 2 * units / lanes_;
  }

  // How many fewer keys a block has to read, in effect, if its lane is split. Where whole lanes already keep
  // memory busy, that is little.
  u64 keys_saved(u64 chunks) const {
    const u64 saturating = key_bytes_ < 4 ? tuning_.saturating_narrow_bytes : tuning_.saturating_bytes;
    const u64 by_memory = length_ / saturating * lanes_ * key_bytes_;
    return length_ - std::max(length_ / chunks, std::min(by_memory, length_ - length_ / 8));
  }

  const device_profile& device_;
  const top_k_tuning& tuning_;
  u64 lanes_, length_, k_, key_bytes_, slot_bytes_;
  u64 key_cost_;  // how long a key takes to read, beside a dense one of up to four bytes
};

// Merging is quick to start, but its work grows with the square of the number of lists.
void plan_next_round(plan& out, const top_k_job& job, u64 lists) {
  const top_k_tuning& tuning = top_k_tunings[out.device.row];
  const u32 threads = std::bit_floor(std::min(tuning.min_threads, out.device.max_threads));
  const u64 team = std::bit_ceil(lists - 1), lanes = lane_count(job.select.shape);
  const u64 lane_blocks = divide_up(lane_length(job.select.shape) * team, threads);
  if (team > threads || lanes * lane_blocks > u64{out.device.compute_units} * tuning.merge_blocks) {
    plan_top_k_filter(out, job);
    return;
  }
  out.add(top_k_merge_kernel, {job.key_bytes}, {lanes * lane_blocks, threads, threads * u32{sizeof(u32)}},
          {job.select, divisor_of(job.select.k), divisor_of(lane_blocks), static_cast<u32>(lane_blocks),
           log2_up(team)},
          {.keys = job.keys,
           .values = job.values,
           .lengths = job.lengths,
           .valid = job.valid,
           .keys_out = job.keys_out,
           .payload_out = job.payload_out});
}

}  // namespace

bool suits_filter(const device_profile& device, const top_k_job& job) {
  if (!room_for(device, job).suffices()) return false;
  const u64 chunk = filter_sizes(device, job).chunk_length();
  const u64 blocks = lane_count(job.select.shape) * divide_up(lane_length(job.select.shape), chunk);
  return 4 * blocks >= device.compute_units || chunk <= top_k_tunings[device.row].longest_idling_chunk;
}

void plan_top_k_filter(plan& out, const top_k_job& job) {
  const filter_room room = room_for(out.device, job);
  const filter_sizes sizes(out.device, job);
  const u64 chunk = sizes.chunk_length();
  const u64 chunks = divide_up(lane_length(job.select.shape), chunk);
  const u64 blocks = lane_count(job.select.shape) * chunks;
  const u32 threads = room.threads(sizes.wanted_threads(blocks, chunk), chunk);
  const filter_method method = room.method(chunk, threads);

  top_k_job first = job;
  const top_k_job next = chunks > 1 ? divert_to_next_round(out, first, chunks, chunk) : top_k_job{};
  out.add(top_k_filter_kernel, {job.key_bytes, job.select.has_valid},
          {blocks, threads, room.shared_bytes(threads, method.capacity)},
          {first.select, method, static_cast<u32>(chunks), static_cast<u32>(chunk), divisor_of(chunks)},
          {.keys = first.keys,
           .values = first.values,
           .lengths = first.lengths,
           .valid = first.valid,
           .keys_out = first.keys_out,
           .payload_out = first.payload_out,
           .filled_out = next.lengths});
  if (chunks > 1) plan_next_round(out, next, chunks);
}

}  // namespace lanesort::detail
