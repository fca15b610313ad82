// Makes two neighbouring buckets from the pieces of a lane's sorted runs; see regular.h. Every block sorts
// all of its lane's samples, which takes less time than a launch in which one block did. A block has a thread
// for each run.

#pragma parameters KEY_BYTES ITEMS

#include "kernels/sort/lanes.cl"
#include "kernels/sort/regular/regular.h"
#include "kernels/thread/search.cl"

#pragma instantiate "kernels/block/scan.cl" as u64 with NUMBER = u64
#pragma instantiate "kernels/block/tile_sort.cl" with WITH_POSITIONS = 0, AS_DOUBLE = 0

typedef struct {
  __global key_bits* keys;
  __global u8* values;
  __global key_bits* keys_out;
  __global u8* payload_out;
  __global const key_bits* samples;
  __global u64* bucket_ends;
} split_runs_buffers;

FUNCTION u32 lane_samples(const split_runs_arguments* a) { return (u32)a->runs.count * a->runs.samples; }

// Counted through all lanes.
FUNCTION u32 first_bucket() { return 2 * block_index(); }

FUNCTION u32 samples_before_cut(const split_runs_arguments* a, u32 cut) {
  return ((first_bucket() & ((1u << a->bucket_bits) - 1)) + cut) * lane_samples(a) >> a->bucket_bits;
}

FUNCTION word splitter_of_cut(const split_runs_arguments* a, __local const item* sorted, u32 cut) {
  const u32 before = samples_before_cut(a, cut);
  return before == 0 ? 0 : before == lane_samples(a) ? KEY_ONES : item_word(sorted[before - 1]);
}

// The lower or upper bound of a word in a run. The run's samples narrow it down to one gap.
FUNCTION u32 bound_in_run(const split_runs_arguments* a, __global const key_bits* keys,
                          __global const key_bits* samples, u32 run, word wanted, bool or_equal) {
  const u32 start = run * run_length(a->runs);
  const u32 length = min(run_length(a->runs), (u32)a->operands.shape.axis[0].extent - start);
  u32 passed = 0;
  BISECT(u32, passed, a->runs.samples, precedes(samples[run * a->runs.samples + probe], wanted, or_equal));
  const u32 next_sample = first_sample(a->runs, run) + passed * a->runs.gap;
  const u32 low = passed == 0 ? 0 : min(next_sample - a->runs.gap + 1, length);
  return low + count_preceding(&a->operands.order, keys + start + low, min(next_sample, length) - low, wanted,
                               or_equal);
}

// How many keys lie before a cut: in this thread's run, in all earlier runs, and in the whole lane.
typedef struct {
  u32 in_run, in_earlier_runs, in_lane;
} cut_place;

// Of the keys that equal its splitter, a cut takes as many as bring it nearest to its share of the lane. It
// is a barrier.
FUNCTION cut_place place_cut(const split_runs_arguments* a, __local const u16* bounds, u32 cut,
                             __local u64* totals, __local u32* exchange) {
  const bool has_run = thread_index() < a->runs.count;
  bounds += 2 * (cut * a->runs.count + (has_run ? thread_index() : 0));
  const u32 less = has_run ? bounds[0] : 0, equal = has_run ? bounds[1] - less : 0;
  const u64 earlier = block_exclusive_sum_u64(upsample(equal, less), exchange);
  if (thread_index() + 1 == a->runs.count) totals[cut] = earlier + upsample(equal, less);
  block_barrier();
  const u64 all = totals[cut];
  const u32 share = samples_before_cut(a, cut) * a->runs.gap;
  const u32 taken = min(share - min(share, (u32)all), (u32)(all >> 32));
  const u32 taken_earlier = min(taken, (u32)(earlier >> 32));
  const cut_place place = {less + min(equal, taken - taken_earlier), (u32)earlier + taken_earlier,
                           (u32)all + taken};
  return place;
}

// What one run gives to one bucket. Both positions count from the start of the lane.
typedef struct {
  u32 source, target;
} piece;

FUNCTION void move_key(const split_runs_arguments* a, records from, records to, __local const piece* pieces,
                       u32 target) {
  u32 next = 1;
  BISECT(u32, next, 2u * a->runs.count, pieces[probe].target <= target);
  const u32 source = pieces[next - 1].source + (target - pieces[next - 1].target);
  const key_bits key = from.keys[source];
  if (a->payload == RUN_POSITIONS) {
    const u32 run = next - 1 - (next > a->runs.count ? a->runs.count : 0);
    ((__global u32*)to.payload)[target] = ((__global u32*)from.payload)[source] + run * run_length(a->runs);
  } else if (has_values(from)) {
    WITH_WIDTH(bytes_read(from),
               ((__global element*)to.payload)[target] = ((__global element*)from.payload)[source]);
  }
  to.keys[target] = a->payload == BARE_WORDS ? (key_bits)word_of(&a->operands.order, key) : key;
}

FUNCTION void run(const split_runs_arguments* a, split_runs_buffers buffers, __local u32* exchange,
                  __local u8* shared) {
  const u32 lane = first_bucket() >> a->bucket_bits, runs = a->runs.count;
  __local u16* bounds = (__local u16*)shared;
  __local void* tile = shared + lay_out_split_runs(runs, block_threads(), ITEMS, KEY_BYTES).tile;

  // Sort the samples.
  __global const key_bits* samples = buffers.samples + lane * lane_samples(a);
  word words[ITEMS];
  load_stripe(words, samples, 1, lane_samples(a));
  sort_tile(words, lane_samples(a), tile, exchange);

  // Find both bounds of each splitter in each run.
  const records from = lane_records(&a->operands, KEYS, lane, buffers.keys, buffers.values);
  ROLLED for (u32 i = thread_index(); i < 2 * CUTS * runs; i += block_threads()) {
    const word splitter = splitter_of_cut(a, (__local const item*)tile, i / 2 / runs);
    bounds[i] = (u16)bound_in_run(a, from.keys, samples, i / 2 % runs, splitter, i % 2 != 0);
  }
  block_barrier();

  // List the pieces, bucket by bucket and run by run.
  __local piece* pieces = (__local piece*)tile;
  cut_place last = {0, 0, 0};
  ROLLED for (u32 cut = 0; cut < CUTS; ++cut) {
    const cut_place next = place_cut(a, bounds, cut, (__local u64*)(pieces + 2 * runs), exchange);
    if (cut != 0 && thread_index() < runs) {
      __local piece* own = pieces + (cut - 1) * runs + thread_index();
      own->source = thread_index() * run_length(a->runs) + last.in_run;
      own->target = last.in_lane + (next.in_earlier_runs - last.in_earlier_runs);
    }
    if (cut != 0 && thread_index() == 0) buffers.bucket_ends[first_bucket() + cut - 1] = next.in_lane;
    last = next;
  }
  block_barrier();

  // Move their keys.
  const records to = lane_records(&a->operands, KEYS_OUT, lane, buffers.keys_out, buffers.payload_out);
  ROLLED for (u32 target = pieces[0].target + thread_index(); target < last.in_lane;
              target += block_threads()) {
    move_key(a, from, to, pieces, target);
  }
}
