#include "common/reduce/teams.hpp"

#include <algorithm>

#include "common/arithmetic.hpp"

namespace lanesort::detail {
namespace {

// A thread's rounding errors grow with the numbers that it sums up.
constexpr u64 most_thread_elements = 64;

// Each thread of a team merges at most this many parts.
constexpr u64 parts_to_a_thread = 2;

// Groups whose rows are shorter than a cache line interleave, and a block then takes several of them.
struct interleaving {
  bool applies;
  u64 slots;   // A block's slots are a multiple of this,
  u64 phases;  // and its phases of this.
};

// A block should write whole sectors of 32 bytes, and pairs of them once the call is bound by memory.
interleaving interleaving_of(const group_work& work) {
  const u64 row_bytes = work.row * work.access_bytes;
  if (work.row == work.length || row_bytes >= 128) return {false, 1, 1};
  const u64 stretch = work.groups * work.length * work.vector_length > 1 << 20 ? 64 : 32;
  return {true, std::min(divide_up(stretch, row_bytes), work.groups), work.row};
}

// Aims at `run` accesses for each thread, in blocks of at most `threads`.
teams deal(const device_profile& device, const group_tuning& tuning, const group_work& work, u64 threads,
           u64 parts, u64 run) {
  const interleaving least = interleaving_of(work);
  const u64 length = divide_up(work.length, parts);
  u64 phases = round_up(divide_up(length, run), least.phases);
  if (!least.applies) {
    const u64 in_piece = std::max<u64>(tuning.piece_bytes / work.access_bytes, 1);
    phases = std::max(phases, std::min(in_piece, divide_up(length, work.batch)));
    if (phases > WARP) phases = round_up<u64>(phases, WARP);
  }
  phases = std::min(phases, threads / least.slots / least.phases * least.phases);

  // Few groups spread over the compute units, two warps to a block.
  const u64 spread = std::max<u64>(work.groups / device.compute_units, 2 * WARP / phases);
  const u64 most_slots = std::min({std::min<u64>(tuning.threads, threads) / phases, spread, work.groups});
  const u64 dealt_run = divide_up(length, phases);
  return {.inner = least.applies ? least.phases : phases,
          .slots = std::max<u64>(most_slots / least.slots, 1) * least.slots,
          .phases = phases,
          .parts = divide_up(work.length, dealt_run * phases),
          .run = dealt_run};
}

}  // namespace

std::optional<teams> form_teams(const device_profile& device, const group_tuning& tuning,
                                const group_work& work) {
  const u64 most_threads =
      std::bit_floor(std::min<u64>({device.max_threads, device.shared_bytes / work.summary_bytes}));
  const u64 usual_threads = std::min<u64>(tuning.threads, most_threads);
  const interleaving least = interleaving_of(work);
  if (least.slots * least.phases > usual_threads) return std::nullopt;

  // Long runs repay a thread's set-up, but there must be enough threads to fill the device.
  const u64 longest_run = most_thread_elements / work.vector_length;
  const u64 fair_run = work.groups * work.length / (device.compute_units * tuning.threads_per_unit);
  const u64 run = round_up(std::clamp(fair_run, work.batch, std::min(longest_run, work.batch * tuning.steps)),
                           work.batch);

  // A whole group goes to one team if that ends soon, or if there are enough groups to fill the device.
  const u64 blocks = divide_up(work.groups, least.slots);
  const bool fills = 4 * blocks >= 3 * device.compute_units;
  const bool brief = least.slots * work.length * (work.vector_length > 1 ? 2 : 1) <= tuning.brief_accesses;
  if (fills || brief) {
    for (u64 threads = blocks > 2 * device.compute_units ? std::min(2 * usual_threads, most_threads)
                                                         : most_threads;
         threads <= most_threads; threads *= 2) {
      const teams whole = deal(device, tuning, work, threads, 1, run);
      if (whole.run <= longest_run) return whole;
    }
  }

  for (u64 threads = usual_threads; threads <= most_threads; threads *= 2) {
    const u64 phases = threads / least.slots / least.phases * least.phases;
    for (u64 longer = run; longer <= longest_run; longer *= 2) {
      const u64 parts = divide_up(work.length, phases * longer);
      if (parts <= phases * parts_to_a_thread) return deal(device, tuning, work, threads, parts, longer);
    }
  }
  return std::nullopt;
}

}  // namespace lanesort::detail
