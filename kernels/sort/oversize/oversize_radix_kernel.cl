// Radix sorts the buckets that are too long to merge; see oversize.h. A job counts and scans a stretch of one
// bucket. Where the keys fit the cache it also moves that stretch. Otherwise the tiles that it moves lie all
// over the bucket, so that the tiles which the blocks move at one time are neighbours. So are their writes,
// and memory takes those faster.

#pragma parameters KEY_BYTES VALUE_BYTES ITEMS

#include "kernels/sort/lanes.cl"
#include "kernels/sort/oversize/jobs.cl"

#pragma instantiate "kernels/block/scan.cl" as u64 with NUMBER = u64
#pragma instantiate "kernels/sort/partition/scatter.cl" with STABLE = 1

// The passes go back and forth between two *sides*: `keys` and `values`, and `other_keys` and `other_values`.
// One of them may be the outputs' memory. The last pass writes the outputs, and so must read the other one.
// Where an even number of passes would not lead there, the first count also copies the bucket.
typedef struct {
  __global key_bits* keys;
  __global u8* values;
  __global key_bits* other_keys;
  __global u8* other_values;
  __global key_bits* keys_out;
  __global u8* payload_out;
  __global oversize_lists* oversize;
  // Each has a row with an entry for each digit.
  __global u32* counts;        // for each stretch
  __global u64* starts;        // for each stretch: where in the lane its keys go
  __global u32* tile_offsets;  // for each tile but a stretch's first: the keys before it in its stretch
} oversize_radix_buffers;

// A bucket in one pass.
typedef struct {
  oversize_part part;
  u32 first_part;
  u32 pass;
  u32 tiles;
  u32 stretch_tiles;  // The last stretches may have fewer, or none.
} radix_job;

FUNCTION records side_of_job(const oversize_radix_arguments* a, oversize_radix_buffers buffers, radix_job job,
                             bool first) {
  return lane_records(&a->operands, KEYS, job.part.lane, first ? buffers.keys : buffers.other_keys,
                      first ? buffers.values : buffers.other_values);
}

FUNCTION u64 start_of_tile(radix_job job, u32 tile) {
  return job.part.bucket_start + (u64)tile * (block_threads() * ITEMS);
}

FUNCTION u32 keys_of_tile(radix_job job, u32 tile) {
  const u32 capacity = block_threads() * ITEMS;
  return (u32)min(job.part.bucket_length - (u64)tile * capacity, (u64)capacity);
}

// This thread's entry in the row of a stretch.
FUNCTION u64 stretch_entry(const oversize_radix_arguments* a, radix_job job, u32 stretch) {
  return ((u64)(job.first_part + stretch) << a->digit_bits) + thread_index();
}

// The same for a tile. Only one that follows a full tile has a row, so its place among all keys can number
// it.
FUNCTION u64 tile_entry(const oversize_radix_arguments* a, radix_job job, u32 tile) {
  const u64 before_bucket = job.part.lane * a->operands.shape.axis[0].extent + job.part.bucket_start;
  return ((before_bucket / (block_threads() * ITEMS) + tile) << a->digit_bits) + thread_index();
}

FUNCTION bool has_digit(const oversize_radix_arguments* a) { return thread_index() >> a->digit_bits == 0; }

// The last digits may overlap: sorting by the same top bits again changes nothing.
FUNCTION void find_digits(const oversize_radix_arguments* a, u32 pass, const word* keys, u32* digit) {
  const u32 shift = min(a->first_bit + pass * a->digit_bits, 8u * KEY_BYTES - a->digit_bits);
  word words[ITEMS];
  UNROLL for (int j = 0; j < ITEMS; ++j) words[j] = keys[j];
  if (!a->reads_words) words_of(&a->operands.order, words, words, ITEMS);
  UNROLL for (int j = 0; j < ITEMS; ++j) digit[j] = (u32)(words[j] >> shift) & ((1u << a->digit_bits) - 1);
}

FUNCTION void copy_tile(const word* keys, records from, u32 count, records to) {
  value_bits values[ITEMS];
  if (VALUE_BYTES != 0) load_carried(values, from, 0, count);
  const stripe mine = stripe_of(count);
  FOR_EACH_AT(mine, key_bits, to.keys, to.key_stride, *at = (key_bits)keys[j]);
  if (VALUE_BYTES != 0) FOR_EACH_AT(mine, value_bits, to.payload, to.payload_stride, *at = values[j]);
}

FUNCTION void count_tile(const oversize_radix_arguments* a, oversize_radix_buffers buffers, radix_job job,
                         u32 tile, __local u32* counters) {
  const bool copies = job.pass == 0 && a->copies_first;
  const u64 start = start_of_tile(job, tile);
  const u32 count = keys_of_tile(job, tile);
  const records from =
      records_after(side_of_job(a, buffers, job, copies || job.pass % 2 == a->copies_first), start);
  word keys[ITEMS];
  load_stripe(keys, from.keys, from.key_stride, count);
  if (copies) copy_tile(keys, from, count, records_after(side_of_job(a, buffers, job, false), start));
  u32 digit[ITEMS];
  find_digits(a, job.pass, keys, digit);
  const stripe mine = stripe_of(count);
  FOR_EACH_HELD(mine, UNROLL, atomic_inc(&counters[digit[j]]));
}

// Writes the stretch's counts and its tiles' offsets, if `wanted`. Two rows of `counters` take turns, so that
// one barrier a tile is enough.
FUNCTION void count_stretch(const oversize_radix_arguments* a, oversize_radix_buffers buffers, radix_job job,
                            bool wanted, __local u32* counters) {
  const u32 first = job.part.index * job.stretch_tiles;
  const u32 end = wanted ? min(first + job.stretch_tiles, job.tiles) : 0;
  __local u32* own = counters + thread_index();
  if (has_digit(a)) own[0] = own[1u << a->digit_bits] = 0;
  u32 total = 0;
  ROLLED for (u32 tile = first;; ++tile) {
    block_barrier();
    if (has_digit(a)) {
      total += own[(~tile & 1) << a->digit_bits];
      own[(~tile & 1) << a->digit_bits] = 0;
    }
    if (tile >= end) break;
    if (has_digit(a) && tile != first) buffers.tile_offsets[tile_entry(a, job, tile)] = total;
    count_tile(a, buffers, job, tile, counters + ((tile & 1) << a->digit_bits));
  }
  if (wanted && has_digit(a)) buffers.counts[stretch_entry(a, job, job.part.index)] = total;
}

// Where the keys of this thread's digit go in the bucket: after all of lower digits, and those of earlier
// stretches. The threads of a digit share its column of `counts`, and add up their parts through `sums`,
// which has two for each thread. It is a barrier.
FUNCTION u64 start_of_digit(u32 digit_bits, __global const u32* counts, u32 stretches, u32 own,
                            __local u64* sums, __local u32* exchange) {
  enum { BATCH = 16 };  // loads in flight
  const u32 step = block_threads() >> digit_bits << digit_bits;
  const u32 end = thread_index() < step ? stretches << digit_bits : 0;
  u64 total = 0, earlier = 0;
  ROLLED for (u32 first = thread_index(); first < end; first += BATCH * step) {
    u32 count[BATCH];
    UNROLL for (u32 j = 0; j < BATCH; ++j) count[j] = first + j * step < end ? counts[first + j * step] : 0;
    UNROLL for (u32 j = 0; j < BATCH; ++j) {
      total += count[j];
      earlier += first + j * step < own << digit_bits ? count[j] : 0;
    }
  }
  sums[thread_index()] = total;
  sums[block_threads() + thread_index()] = earlier;
  block_barrier();
  total = earlier = 0;
  ROLLED for (u32 i = thread_index(); i < step && thread_index() >> digit_bits == 0; i += 1u << digit_bits) {
    total += sums[i];
    earlier += sums[block_threads() + i];
  }
  return block_exclusive_sum_u64(total, exchange) + earlier;
}

FUNCTION void move_tile(const oversize_radix_arguments* a, oversize_radix_buffers buffers, radix_job job,
                        u32 number, __local u8* shared, __local u32* exchange) {
  const scatter_arrays s = arrays_of_scatter(shared, a->digit_bits, 0);
  const bool reads_first = job.pass % 2 == a->copies_first;
  const scattered_tile tile = {
      records_after(side_of_job(a, buffers, job, reads_first), start_of_tile(job, number)),
      0,
      keys_of_tile(job, number),
      1u << a->digit_bits,
      0,
      true};
  word keys[ITEMS];
  load_stripe(keys, tile.from.keys, tile.from.key_stride, tile.count);
  if (VALUE_BYTES != 0) prefetch_payload(tile.from, tile.count);
  clear_ranks(s, tile.buckets);
  if (has_digit(a)) {
    const u32 offset = number % job.stretch_tiles != 0 ? buffers.tile_offsets[tile_entry(a, job, number)] : 0;
    s.displacement[thread_index()] =
        (i64)(buffers.starts[stretch_entry(a, job, number / job.stretch_tiles)] + offset);
  }
  u32 place[ITEMS];
  find_digits(a, job.pass, keys, place);
  const bool last = job.pass + 1 == a->passes;
  if (VALUE_BYTES == 0 && last && a->reads_words) keys_of(&a->operands.order, keys, ITEMS);
  block_barrier();  // That of a warp would do, but ptxas 13.0 then runs out of predicate registers.
  gather_by_bucket(s, tile, keys, place, exchange);

  job.part.lane = afresh(job.part.lane);
  write_gathered(
      s,
      last ? lane_records(&a->operands, KEYS_OUT, job.part.lane, buffers.keys_out, buffers.payload_out)
           : side_of_job(a, buffers, job, !reads_first),
      last ? way_to_write(&a->operands, KEYS_OUT, buffers.keys_out != 0, false)
           : way_to_write(&a->operands, KEYS, true, a->paired),
      tile.count);
}

enum { WAITS_ITSELF };

FUNCTION void run(const oversize_radix_arguments* a, oversize_radix_buffers buffers, __local u32* exchange,
                  __local u8* shared) {
  // Unless the previous launch wrote the lists, it touches other buckets, and the first level need not wait
  // for it.
  if (a->levels.first != 0 || a->follows_lists) wait_for_previous_launch();
  __global oversize_part* parts = stretch_parts(buffers.oversize);

  // Take jobs until none is left. Under FRAGILE_BARRIERS this loop cannot be compiled, so the planner
  // launches a block for each job.
  const bool has_jobs = has_radix_jobs(buffers.oversize);
  while (has_jobs) {
    const job_ticket ticket = take_job(&buffers.oversize->stretches, parts, a->levels, exchange);
    if (!ticket.exists) break;
    const u32 stretches = ticket.part.count;
    const u32 tiles = parts_of(ticket.part.bucket_length, block_threads() * ITEMS);
    const radix_job job = {ticket.part, ticket.first_part, ticket.level / a->steps, tiles,
                           (tiles - 1) / stretches + 1};
    const u32 step = ticket.level % a->steps;
    await_counter(&parts[job.first_part].done, ticket.level * stretches);

    // Count. Under FRAGILE_BARRIERS, a step with no work stands in for a branch around barriers.
    if (FRAGILE_BARRIERS || step == 0) count_stretch(a, buffers, job, step == 0, (__local u32*)shared);

    // Scan.
    if (FRAGILE_BARRIERS) block_barrier();
    if (FRAGILE_BARRIERS || step == 1) {
      const u64 start =
          start_of_digit(a->digit_bits, buffers.counts + ((u64)job.first_part << a->digit_bits),
                         step == 1 ? stretches : 0, job.part.index, (__local u64*)shared, exchange);
      if (step == 1 && has_digit(a))
        buffers.starts[stretch_entry(a, job, job.part.index)] = job.part.bucket_start + start;
    }

    // Move.
    const bool keeps_stretch = a->steps == 2;
    const u32 first = job.part.index * (keeps_stretch ? job.stretch_tiles : 1);
    const u32 end = step + 1 != a->steps ? 0 : keeps_stretch ? min(first + job.stretch_tiles, tiles) : tiles;
    for (u32 tile = first;; tile += keeps_stretch ? 1 : stretches) {
      block_barrier();
      if (tile >= end) break;
      move_tile(a, buffers, job, tile, shared, exchange);
    }
    signal_counter(&parts[job.first_part].done);
    if (FRAGILE_BARRIERS) break;
  }

  // Later launches wait only for this one, so it must not end before the one before it has.
  if (a->levels.first == 0 && block_index() == 0) wait_for_previous_launch();
}
