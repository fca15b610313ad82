#pragma once

// What a block of kernels/select/filter/filter.cl has room for, and how thin a sample that allows.

#include <algorithm>
#include <bit>
#include <cmath>

#include "common/arithmetic.hpp"
#include "common/select/tuning.hpp"
#include "kernels/select/filter/filter.h"

namespace lanesort::detail {

inline u64 root_up(u64 value) { return static_cast<u64>(std::ceil(std::sqrt(static_cast<double>(value)))); }

class filter_room {
 public:
  // For chunks of up to `length` keys. They are `in_vectors` if they are dense and have no mask.
  filter_room(const device_profile& device, u64 length, u64 k, int key_bytes, bool in_vectors)
      : device_(device),
        tuning_(top_k_tunings[device.row]),
        length_(length),
        k_(k),
        key_bytes_(static_cast<u32>(key_bytes)),
        in_vectors_(in_vectors) {}

  bool suffices() const {
    return k_ <= max_k && max_threads() >= WARP && capacity_for(max_threads()) >= min_capacity();
  }

  // The counters get at most a third of the shared memory.
  u32 max_threads() const {
    return std::bit_floor(
        std::min({tuning_.max_threads, device_.max_threads, device_.shared_bytes / 3 / counter_bytes}));
  }

  // The block that is nearest to `wanted` threads, and has room for this k.
  u32 threads(u64 wanted, u64 chunk) const {
    auto threads = static_cast<u32>(std::bit_floor(std::clamp<u64>(wanted, WARP, max_threads())));
    while (threads < max_threads() && capacity_for(threads) < std::min(chunk, 2 * k_)) threads *= 2;
    while (capacity_for(threads) < min_capacity()) threads *= 2;
    return threads;
  }

  filter_method method(u64 chunk, u32 threads) const {
    const bound_request request = first_try(chunk, threads);
    return {request, static_cast<u16>(capacity_needed(request)), static_cast<u16>(tuning_.crowd)};
  }

  u32 shared_bytes(u32 threads, u32 capacity) const {
    return lay_out_filter(threads, key_bytes_, capacity, static_cast<u32>(k_) + tuning_.crowd).bytes;
  }

 private:
  static constexpr u64 max_k = 0x7FFF;  // counts of candidates, with their margins, have 16 bits
  // The shared memory that each thread's counters take.
  static constexpr u32 counter_bytes = lay_out_filter(1, 4, 0, 0).bytes - lay_out_filter(0, 4, 0, 0).bytes;

  // With less room the exact select would need all its passes on any data.
  u64 min_capacity() const { return std::min(length_, k_ + k_ / 4) + SIEVE_LOAD_BYTES; }

  u64 capacity_for(u32 threads) const {
    const u64 room = std::min(device_.shared_bytes, threads * tuning_.shared_per_thread);
    return std::min(u64{threads} * LANESORT_CANDIDATE_WINDOW(key_bytes_),
                    (room - std::min<u64>(room, shared_bytes(threads, 0))) / candidate_bytes(key_bytes_));
  }

  static bound_request request_for(u32 step_shift, u64 groups, u64 least, u64 most) {
    return {static_cast<u16>(step_shift), static_cast<u16>(groups), static_cast<u16>(least),
            static_cast<u16>(most)};
  }

  // How many groups give a bound that admits `least` samples and not many more, or 0 if that takes too many.
  u64 groups_for(u64 least, u32 threads) const {
    const u64 wanted =
        std::max<u64>({std::bit_ceil(2 * least), WARP, std::min(threads / 16, tuning_.most_groups)});
    const u64 groups = std::min<u64>(wanted, threads);
    return wanted <= tuning_.most_groups && 8 * least <= 5 * groups ? groups : 0;
  }

  // The leaders of all keys of a short chunk, whose bound cannot admit too few. Otherwise the thinnest sample
  // whose bound will hardly ever admit too few keys, or more than there is room for.
  bound_request first_try(u64 chunk, u32 threads) const {
    const u64 room = capacity_for(threads), cheap = u64{threads} * tuning_.cheap_candidates;
    const u64 vector_keys = in_vectors_ ? SIEVE_LOAD_BYTES / key_bytes_ : 0;
    const u64 led_keys = std::max<u64>(tuning_.led_thread_keys, tuning_.led_thread_vectors * vector_keys);
    if (const u64 groups = groups_for(k_, threads);
        groups != 0 && chunk > tuning_.crowd / 4 && chunk <= threads * led_keys) {
      // Where keys are in order, each leader brings the rest of its vector.
      const u64 most = std::max(2 * cheap, std::max<u64>(4, vector_keys) * k_);
      return request_for(0, groups, k_, std::min(most, room - SIEVE_LOAD_BYTES));
    }
    for (auto shift = static_cast<u32>(std::bit_width(chunk / threads / tuning_.samples_per_thread));
         shift > 1;) {
      --shift;
      const u64 least = with_margin(divide_up(k_, u64{1} << shift));
      const u64 groups = groups_for(least, threads);
      const u64 likely = groups == 0 ? least + least / 8 + 2 : least + least * least / groups;
      const bound_request sampled = request_for(shift, groups, least, std::max(likely, cheap >> shift));
      if (capacity_needed(sampled) <= room) return sampled;
    }
    const u64 most = std::max(cheap, chunk <= 2 * k_ ? chunk : k_ + k_ / 2);
    return request_for(0, 0, k_, std::min(most, room - SIEVE_LOAD_BYTES));
  }

  u64 capacity_needed(const bound_request& request) const {
    const u64 admitted =
        request.step_shift == 0 ? request.most : with_margin(request.most) << request.step_shift;
    return std::max(admitted + SIEVE_LOAD_BYTES, min_capacity());
  }

  // Adds some standard deviations to a count of samples. The constant term covers smooth data, where the
  // SAMPLE_RUN neighbouring keys of a stratum count as one draw.
  u64 with_margin(u64 count) const { return count + tuning_.deviations * (root_up(count) + SAMPLE_RUN / 4); }

  const device_profile& device_;
  const top_k_tuning& tuning_;
  u64 length_, k_;
  u32 key_bytes_;
  bool in_vectors_;
};

}  // namespace lanesort::detail
