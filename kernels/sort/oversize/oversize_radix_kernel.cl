// Radix sorts the buckets that are too long to merge; see oversize.h. A job takes a stretch of one bucket.
// The passes go back and forth between two pairs of buffers, and their number is even, so a bucket ends where
// it started. From there it is copied to the outputs.

#pragma parameters KEY_BYTES ITEMS

#include "kernels/block/rank.cl"
#include "kernels/block/tile_values.cl"
#include "kernels/sort/lanes.cl"
#include "kernels/sort/oversize/jobs.cl"

#pragma instantiate "kernels/block/scan.cl" as u64 with NUMBER = u64

typedef struct {
  __global key_bits* keys;
  __global u8* values;
  __global key_bits* other_keys;
  __global u8* other_values;
  __global key_bits* keys_out;
  __global u8* payload_out;
  __global oversize_lists* oversize;
  __global u32* counts;  // of each digit, for each stretch
} oversize_radix_buffers;

// The block's shared memory, as `lay_out_oversize_radix` places it.
typedef struct {
  __local i64* cursors;    // by digit: where its next key goes in the bucket
  __local u32* counters;   // a row for each warp
  __local u8* values;      // in the tile's order
  __local key_bits* keys;  // These three are gathered by digit.
  __local u16* origins;    // where in the tile the key came from
  __local u8* digits;
} shared_arrays;

typedef struct {
  const oversize_radix_arguments* a;
  u32 shift;
  u32 digits;
} digit_field;

FUNCTION void find_digits(digit_field field, const word* keys, u32* digit) {
  word words[ITEMS];
  UNROLL for (int j = 0; j < ITEMS; ++j) words[j] = keys[j];
  if (!field.a->reads_words) words_of(&field.a->operands.order, words, words, ITEMS);
  UNROLL for (int j = 0; j < ITEMS; ++j) digit[j] = (u32)(words[j] >> field.shift) & (field.digits - 1);
}

// Leaves the stretch's counts in the first row of counters. It is a barrier.
FUNCTION void count_stretch(digit_field field, shared_arrays s, records from, u32 length) {
  if (thread_index() < field.digits) s.counters[thread_index()] = 0;
  block_barrier();
  for (u32 first = 0; first < length; first += block_threads() * ITEMS) {
    const u32 count = min(length - first, block_threads() * ITEMS);
    word keys[ITEMS];
    load_stripe(keys, records_after(from, first).keys, from.key_stride, count);
    u32 digit[ITEMS];
    find_digits(field, keys, digit);
    const stripe mine = stripe_of(count);
    FOR_EACH_HELD(mine, UNROLL, atomic_inc(&s.counters[digit[j]]));
  }
  block_barrier();
}

// Where the keys of this thread's digit go: after all of lower digits, and those of earlier stretches. It is
// a barrier.
FUNCTION u64 start_of_digit(digit_field field, __global const u32* counts, u32 stretches, u32 own,
                            __local u32* exchange) {
  enum { BATCH = 16 };  // loads in flight
  u64 total = 0, earlier = 0;
  ROLLED for (u32 first = 0; first < stretches && thread_index() < field.digits; first += BATCH) {
    u32 count[BATCH];
    UNROLL for (u32 j = 0; j < BATCH; ++j) {
      count[j] = first + j < stretches ? counts[(first + j) * field.digits + thread_index()] : 0;
    }
    UNROLL for (u32 j = 0; j < BATCH; ++j) {
      total += count[j];
      earlier += first + j < own ? count[j] : 0;
    }
  }
  return block_exclusive_sum_u64(total, exchange) + earlier;
}

// Runs `statement` for each gathered `slot` that this thread writes, with the `position` that it goes to.
#define FOR_EACH_GATHERED(count, statement)                                         \
  ROLLED for (u32 slot = thread_index(); slot < (count); slot += block_threads()) { \
    const i64 position = s.cursors[s.digits[slot]] + slot;                          \
    statement;                                                                      \
  }

// Moves a tile stably, and returns how many of its keys have this thread's digit. `start` is where those go.
FUNCTION u32 move_tile(digit_field field, shared_arrays s, records from, u32 count, records to, u64 start,
                       __local u32* exchange) {
  // Rank the keys. Padding ranks last.
  word keys[ITEMS];
  load_stripe(keys, from.keys, from.key_stride, count);
  fetch_values(s.values, count, from);
  __local u32* counters = s.counters + warp_index() * field.digits;
  for (u32 digit = index_in_warp(); digit < field.digits; digit += WARP) counters[digit] = 0;
  const stripe mine = stripe_of(count);
  u32 place[ITEMS];
  find_digits(field, keys, place);
  UNROLL for (int j = 0; j < ITEMS; ++j) place[j] = holds(mine, j) ? place[j] : field.digits - 1;
  warp_barrier();
  rank_in_order(place, counters, exchange);
  block_barrier();
  const slot_range slots = assign_slots(s.counters, block_threads() / WARP, field.digits, exchange);
  if (thread_index() < field.digits) s.cursors[thread_index()] = (i64)start - slots.first;
  block_barrier();

  // Gather them by digit.
  UNROLL for (int j = 0; j < ITEMS; ++j) {
    const u32 slot = (place[j] & 0xFFFF) + counters[place[j] >> 16];
    s.keys[slot] = (key_bits)keys[j];
    s.origins[slot] = (u16)index_of(mine, j);
    s.digits[slot] = (u8)(place[j] >> 16);
  }
  wait_for_fetches();
  block_barrier();

  // Write them out.
  FOR_EACH_GATHERED(count, to.keys[position * to.key_stride] = s.keys[slot]);
  if (has_values(from)) {
    WITH_WIDTH(bytes_read(from),
               FOR_EACH_GATHERED(count, ((__global element*)to.payload)[position * to.payload_stride] =
                                            ((__local element*)s.values)[s.origins[slot]]));
  }
  return slots.count;
}

// Copies a sorted stretch to the outputs. `to` may be `from`, since each thread writes only the places that
// it has read. It reads only the values that it fetched itself, so no barrier is needed.
FUNCTION void deliver_stretch(const oversize_radix_arguments* a, shared_arrays s, records from, u32 length,
                              records to) {
  ROLLED for (u32 first = 0; first < length; first += block_threads() * ITEMS) {
    const u32 count = min(length - first, block_threads() * ITEMS);
    const records source = records_after(from, first), target = records_after(to, first);
    word keys[ITEMS];
    load_stripe(keys, source.keys, source.key_stride, count);
    fetch_values(s.values, count, source);
    if (a->reads_words) keys_of(&a->operands.order, keys, ITEMS);
    const stripe mine = stripe_of(count);
    if (target.keys) FOR_EACH_AT(mine, key_bits, target.keys, target.key_stride, *at = (key_bits)keys[j]);
    wait_for_fetches();
    u32 own[ITEMS];
    UNROLL for (int j = 0; j < ITEMS; ++j) own[j] = index_of(mine, j);
    if (has_payload(target)) store_payload(mine, own, s.values, source, target);
  }
}

enum { WAITS_ITSELF };

FUNCTION void run(const oversize_radix_arguments* a, oversize_radix_buffers buffers, __local u32* exchange,
                  __local u8* shared) {
  const oversize_radix_layout place =
      lay_out_oversize_radix(block_threads(), ITEMS, KEY_BYTES, a->operands.value_bytes, a->digit_bits);
  const shared_arrays s = {(__local i64*)shared,
                           (__local u32*)(shared + place.counters),
                           shared + place.values,
                           (__local key_bits*)(shared + place.keys),
                           (__local u16*)(shared + place.origins),
                           shared + place.digits};
  __global oversize_part* parts = stretch_parts(buffers.oversize);

  // The launches since the last partition pass touch other buckets, so the first level has nothing to wait
  // for.
  if (a->levels.first != 0) wait_for_previous_launch();

  // Take jobs until none is left. Under FRAGILE_BARRIERS this loop cannot be compiled, so the planner
  // launches a block for each job.
  while (buffers.oversize->stretches.parts != 0) {
    const job_ticket job = take_job(&buffers.oversize->stretches, a->levels, exchange);
    if (!job.exists) break;
    const oversize_part part = part_of_job(parts, job);
    const u32 stretch = stretch_of_bucket(buffers.oversize, part.bucket_length);
    const u32 stretches = parts_of(part.bucket_length, stretch);
    await_counter(jobs_done(parts, job), job.level * stretches);

    // Find the stretch and its digit. The last digits may overlap: sorting by the same top bits again changes
    // nothing.
    const u32 pass = job.level / 2;
    const bool moves = job.level % 2 != 0;
    const bool counts_digits = !moves && pass < a->passes;
    const digit_field field = {a, min(a->first_bit + pass * a->digit_bits, 8 * KEY_BYTES - a->digit_bits),
                               1u << a->digit_bits};
    const records home = lane_records(&a->operands, KEYS, part.lane, buffers.keys, buffers.values);
    const records other =
        lane_records(&a->operands, KEYS, part.lane, buffers.other_keys, buffers.other_values);
    const u64 before = (u64)part.index * stretch;
    const records from = records_after(pass % 2 == 0 ? home : other, part.bucket_start + before);
    const records to = records_after(pass % 2 == 0 ? other : home, part.bucket_start);
    const u32 length = (u32)min(part.bucket_length - before, (u64)stretch);
    __global u32* counts = buffers.counts + (u64)(job.number - part.index) * field.digits;

    // On an even level, count. A step with no keys stands in for a branch around barriers.
    count_stretch(field, s, from, counts_digits ? length : 0);
    if (counts_digits && thread_index() < field.digits)
      counts[(u64)part.index * field.digits + thread_index()] = s.counters[thread_index()];

    // On the last, write the outputs.
    const records out =
        lane_records(&a->operands, KEYS_OUT, part.lane, buffers.keys_out, buffers.payload_out);
    deliver_stretch(a, s, from, pass == a->passes ? length : 0,
                    records_after(out, part.bucket_start + before));

    // On an odd one, move tile after tile.
    u64 start = start_of_digit(field, counts, moves ? stretches : 0, part.index, exchange);
    for (u32 first = 0;; first += block_threads() * ITEMS) {
      block_barrier();
      if (!moves || first >= length) break;
      start += move_tile(field, s, records_after(from, first), min(length - first, block_threads() * ITEMS),
                         to, start, exchange);
    }
    signal_counter(jobs_done(parts, job));
    if (FRAGILE_BARRIERS) break;
  }

  // Later launches wait only for this one, so it must not end before the one before it has.
  if (a->levels.first == 0 && block_index() == 0) wait_for_previous_launch();
}
