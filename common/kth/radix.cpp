// Order statistics by a radix select: of a lane that a block holds, or within the brackets of a longer one.

#include <algorithm>
#include <cmath>

#include "common/arithmetic.hpp"
#include "common/kth/kernels.hpp"
#include "common/kth/kth.hpp"

namespace lanesort::detail {
namespace {

constexpr u32 most_digit_bits = 11;

u32 items_of(u32 key_bytes) { return static_cast<u32>(kth_tile_items(static_cast<int>(key_bytes))); }

parameter_values parameters_of(const kth_call& call) {
  return {static_cast<int>(call.key_bytes), static_cast<int>(items_of(call.key_bytes))};
}

// The block whose tile holds this many keys, or the largest one.
u32 threads_for(const device_profile& device, const kth_call& call, u64 keys) {
  return static_cast<u32>(std::min(round_up(divide_up<u64>(keys, items_of(call.key_bytes)), WARP),
                                   kth_block_capacity(device, call.key_bytes) / items_of(call.key_bytes)));
}

u32 digit_bits_for(u32 threads) { return std::min(log2_down(u64{threads} * BINS_A_THREAD), most_digit_bits); }

grid_shape search_grid(u64 blocks, u32 threads, u32 digit_bits) {
  return {blocks, threads, search_shared_bytes(digit_bits)};
}

// How many blocks of this size the device runs at once.
u64 filling_blocks(const device_profile& device, u32 threads) {
  return u64{device.compute_units} * std::max(kth_tunings[device.row].unit_threads / threads, 1U);
}

struct sample_shape {
  u32 bits;
  u32 run_bits;
  u32 few;
  u64 candidates;  // that the widest bracket is expected to keep
};

sample_shape shape_sample(const device_profile& device, const kth_call& call) {
  const kth_tuning& tuning = kth_tunings[device.row];
  const u64 length = call.length(), ample = length / tuning.most_keys_a_sample;
  const u32 bits = log2_down(
      std::min({std::max<u64>(length / tuning.keys_a_sample, WARP),
                std::max<u64>(tuning.usual_samples, ample), kth_block_capacity(device, call.key_bytes)}));
  const u64 runs =
      std::min(length * call.key_bytes / tuning.bytes_a_run, std::max<u64>(tuning.usual_runs, ample / 4));
  const u32 part_bits = log2_down(std::clamp<u64>(runs, 2, u64{1} << bits));

  // The margin is that of rank_of_pivot in kth_sample_kernel.cl, at the median.
  const double samples = std::ldexp(1.0, static_cast<int>(bits)), few = std::sqrt(samples) / 8;
  const double margin = tuning.deviations * (std::sqrt(samples) / 2 + tuning.deviations / 3) + 1 + few;
  return {bits, bits - part_bits, static_cast<u32>(few),
          static_cast<u64>(std::min(2 * margin / samples, 1.0) * static_cast<double>(length)) + 1};
}

// The scratch through which the launches for long lanes pass their work.
struct bracket_scratch {
  kth_progress progress;
  u32 record_bytes;  // of all rounds of an entry
  region brackets, candidates, records;
};

// Where lanes are few, each pivot gets a block, and a copy of the sample.
void plan_sample(plan& out, const kth_call& call, const sample_shape& sample,
                 const bracket_scratch& scratch) {
  const u32 threads = threads_for(out.device, call, u64{1} << sample.bits), pivots = 2U * call.task.entries;
  const u32 blocks_a_lane = call.lanes() * pivots <= out.device.compute_units ? pivots : 1;
  out.add(kth_sample_kernel, parameters_of(call),
          search_grid(call.lanes() * blocks_a_lane, threads, digit_bits_for(threads)),
          {.task = call.task,
           .sample_bits = sample.bits,
           .run_bits = sample.run_bits,
           .pivots_a_block = pivots / blocks_a_lane,
           .digit_bits = digit_bits_for(threads),
           .few = sample.few,
           .deviations = kth_tunings[out.device.row].deviations,
           .record_words = scratch.record_bytes / 4},
          {.keys = call.keys, .k = call.k, .brackets = scratch.brackets, .records = scratch.records});
}

// A block takes as many tiles as it can expect to hold the candidates of in shared memory. Where lanes are
// few, the number of blocks is then rounded up to whole waves.
void plan_sieve(plan& out, const kth_call& call, u32 threads, u64 candidates,
                const bracket_scratch& scratch) {
  const kth_tuning& tuning = kth_tunings[out.device.row];
  const u32 tallies_bytes = MOST_ENTRIES * sizeof(kth_tally);
  const u32 slot_bytes = call.task.entries * kept_key_bytes(call.key_bytes, call.task.index_bytes);
  const u64 tiles = divide_up<u64>(call.length(), u64{threads} * items_of(call.key_bytes));
  const u64 tile_candidates = divide_up(candidates + candidates / 8, tiles);

  // A copy of the tile must leave the stages room for two tiles' candidates, or it only makes more blocks.
  const u32 tile_bytes = threads * items_of(call.key_bytes) * call.key_bytes;
  const u32 budget = std::min(tuning.sieve_bytes, out.device.shared_bytes - tallies_bytes);
  const bool copies_tile = call.task.entries >= tuning.copying_entries &&
                           budget >= tile_bytes + round_up(2 * tile_candidates, 8) * slot_bytes;
  const u32 copy_bytes = copies_tile ? tile_bytes : 0;
  const u64 room = std::min(tuning.stage_bytes, budget - copy_bytes) / slot_bytes / 8 * 8;

  const u64 chunk_tiles = std::clamp<u64>(room / tile_candidates, 1, tuning.chunk_tiles);
  const u64 blocks =
      round_up(call.lanes() * divide_up(tiles, chunk_tiles), filling_blocks(out.device, threads));
  const u64 chunks = std::min(blocks / call.lanes(), tiles);
  const auto stage_capacity =
      static_cast<u32>(std::min(room, round_up(2 * tile_candidates * divide_up(tiles, chunks), 8)));
  out.add(
      kth_sieve_kernel, parameters_of(call),
      {call.lanes() * chunks, threads, tallies_bytes + stage_capacity * slot_bytes + copy_bytes},
      {call.task, static_cast<u32>(call.lanes()), static_cast<u32>(chunks), scratch.progress.capacity,
       stage_capacity, stage_capacity * kept_key_bytes(call.key_bytes, call.task.index_bytes), copies_tile},
      {.keys = call.keys, .brackets = scratch.brackets, .candidates = scratch.candidates});
}

// The launches of kth_round that the worst lane needs: a histogram for each digit of a word, and then one
// pass to find the next word, or a histogram for each digit of a position.
u32 count_rounds(const kth_call& call, u32 digit_bits) {
  return divide_up(8 * call.key_bytes, digit_bits) +
         (call.task.index_bytes != 0 ? divide_up(log2_up(call.length()), digit_bits) : 1);
}

// The grid is large enough to search whole lanes, in case a bracket missed. A block reports its range in the
// space of four bins of the record, which limits the blocks of a job.
void plan_rounds(plan& out, const kth_call& call, u32 threads, bracket_scratch& scratch) {
  kth_progress& progress = scratch.progress;
  const u64 tiles = divide_up<u64>(call.length(), u64{threads} * items_of(call.key_bytes));
  const u64 sharing = std::max<u64>(filling_blocks(out.device, threads) / call.jobs(), 4);
  const u64 chunks = std::min({sharing, tiles, u64{1} << (progress.digit_bits - 2)});
  for (; progress.round < progress.rounds; ++progress.round) {
    out.add(kth_round_kernel, parameters_of(call),
            search_grid(call.jobs() * chunks, threads, progress.digit_bits),
            {call.task, progress, static_cast<u32>(chunks)},
            {.keys = call.keys,
             .k = call.k,
             .brackets = scratch.brackets,
             .candidates = scratch.candidates,
             .records = scratch.records});
  }
}

void plan_finish(plan& out, const kth_call& call, u32 threads, const bracket_scratch& scratch) {
  out.add(kth_finish_kernel, parameters_of(call),
          search_grid(call.jobs(), threads, scratch.progress.digit_bits), {call.task, scratch.progress},
          {.keys = call.keys,
           .k = call.k,
           .brackets = scratch.brackets,
           .candidates = scratch.candidates,
           .records = scratch.records,
           .out = call.out,
           .indices_out = call.indices_out});
}

}  // namespace

u64 kth_block_capacity(const device_profile& device, u32 key_bytes) {
  return u64{std::min(kth_tunings[device.row].block_threads, device.max_threads)} * items_of(key_bytes);
}

// Where lanes are few, each entry gets a block.
void plan_kth_block(plan& out, const kth_call& call) {
  const u32 threads = threads_for(out.device, call, call.length());
  const u32 entries = call.jobs() <= filling_blocks(out.device, threads) ? 1 : call.task.entries;
  out.add(kth_block_kernel, parameters_of(call),
          search_grid(call.jobs() / entries, threads, digit_bits_for(threads)),
          {call.task, entries, digit_bits_for(threads)},
          {.keys = call.keys, .k = call.k, .out = call.out, .indices_out = call.indices_out});
}

void plan_kth_brackets(plan& out, const kth_call& call) {
  const kth_tuning& tuning = kth_tunings[out.device.row];
  const sample_shape sample = shape_sample(out.device, call);
  const u32 stream_threads = std::bit_floor(std::min(tuning.stream_threads, out.device.max_threads));
  const bool in_rounds =
      call.length() > tuning.lone_length && call.lanes() < u64{tuning.lone_lanes} * out.device.compute_units;
  // Where a compute unit has no other job, the largest block costs nothing, and is the fastest after a miss.
  const u64 last_tile = call.jobs() <= out.device.compute_units ? call.length() : sample.candidates * 9 / 8;
  const u32 last_threads = in_rounds ? stream_threads : threads_for(out.device, call, last_tile);
  const u32 digit_bits = digit_bits_for(last_threads),
            rounds = in_rounds ? count_rounds(call, digit_bits) : 0;

  const scratch_scope scope(out);
  const u64 capacity = round_up(std::min(sample.candidates * 3 / 2, call.length()), WARP);
  bracket_scratch scratch{{.capacity = static_cast<u32>(capacity),
                           .digit_bits = static_cast<u16>(digit_bits),
                           .rounds = static_cast<u8>(rounds)},
                          rounds * record_bytes(digit_bits)};
  const auto for_each_job = [&](u64 bytes) { return out.scratch(static_cast<i64>(call.jobs() * bytes)); };
  scratch.brackets = for_each_job(sizeof(kth_bracket));
  scratch.records = for_each_job(scratch.record_bytes);
  scratch.candidates = for_each_job(capacity * kept_key_bytes(call.key_bytes, call.task.index_bytes));

  plan_sample(out, call, sample, scratch);
  plan_sieve(out, call, stream_threads, sample.candidates, scratch);
  plan_rounds(out, call, stream_threads, scratch);
  plan_finish(out, call, last_threads, scratch);
}

}  // namespace lanesort::detail
