// The one pass over a long lane. A block takes every `chunks`-th tile, counts its keys around the bracket of
// each entry, and keeps those within it, in no order.

#pragma parameters KEY_BYTES ITEMS

#include "kernels/kth/keep.cl"

enum { WAITS_ITSELF };

typedef struct {
  __global const key_bits* keys;
  __global kth_bracket* brackets;
  __global u8* candidates;
} kth_sieve_buffers;

FUNCTION __local key_bits* stage_of(const kth_sieve_arguments* a, __local kth_tally* tallies, u32 entry) {
  return (__local key_bits*)((__local u8*)(tallies + MOST_ENTRIES) + entry * a->stage_bytes);
}

FUNCTION __local key_bits* own_copy(const kth_sieve_arguments* a, __local kth_tally* tallies) {
  return stage_of(a, tallies, a->task.entries) + stripe_of(0).first;
}

FUNCTION __global key_bits* list_of(const kth_sieve_arguments* a, kth_sieve_buffers buffers, u32 job) {
  return (__global key_bits*)(buffers.candidates + candidates_offset(&a->task, a->capacity, job));
}

// Counts the held words that an entry's bracket does not keep, and keeps the others.
FUNCTION void sift_words(const kth_sieve_arguments* a, kth_sieve_buffers buffers, __local kth_tally* tallies,
                         u32 lane, u32 entry, const word* words, u32 held, u32 start, __local u32* exchange) {
  __local kth_bracket* bracket = &tallies[entry].bracket;
  const word low = (word)bracket->low, high = (word)bracket->high;
  const u32 from_low = mask_from(words, ITEMS, low);
  u32 within = held & from_low & ~mask_above(words, ITEMS, high);
  if (bracket->low_tied | bracket->high_tied) {
    const u32 past_low = mask_above(words, ITEMS, low), from_high = mask_from(words, ITEMS, high);
    add_pair(bracket->counts + COUNT_AT_LOW,
             total_of_pair(count_pair(within & ~past_low, within & past_low & from_high)));
    within &= past_low & ~from_high;
  }

  const stage_offer offer =
      offer_to_stage(tallies + entry, a->stage_capacity, held & ~from_low, within, exchange);
  if (offer.total == 0) return;
  if (offer.is_taken && a->copies_tile) {
    stage_copied(stage_of(a, tallies, entry) + offer.place, own_copy(a, tallies), within);
  } else if (offer.is_taken) {
    stage_marked(&a->task, stage_of(a, tallies, entry), a->stage_capacity, offer.place, words, within,
                 start + stripe_of(0).first);
  } else {
    const u32 job = afresh(lane) * a->task.entries + entry;
    list_marked(&a->task, list_of(a, buffers, job), a->capacity, buffers.brackets[job].counts + COUNT_KEPT,
                offer.total, words, within, start + stripe_of(0).first);
  }
}

FUNCTION u32 count_nans(const kth_task* task, const word* words, u32 held) {
  word greatest = 0;
  UNROLL for (int j = 0; j < ITEMS; ++j) greatest = max(greatest, words[j]);
  return greatest > last_number(task) ? popcount(held & mask_above(words, ITEMS, last_number(task))) : 0;
}

FUNCTION void run(const kth_sieve_arguments* a, kth_sieve_buffers buffers, __local u32* exchange,
                  __local kth_tally* tallies) {
  const kth_task* task = &a->task;
  const u32 lane = block_index() % a->lanes, t = thread_index();
  const kth_source source = source_of_lane(task, buffers.keys, lane);
  __global kth_bracket* brackets = buffers.brackets + lane * task->entries;

  // Load the first tile while kth_sample may still be running, and then read the brackets that it wrote.
  u32 start = block_index() / a->lanes * keys_a_tile();
  word words[ITEMS];
  load_stripe(words, source.elements + start * source.stride, source.stride, tile_length(&source, start));
  wait_for_previous_launch();
  if (t < task->entries) {
    __local kth_bracket* own = &tallies[t].bracket;
    own->low = brackets[t].low;
    own->high = brackets[t].high;
    own->low_tied = brackets[t].low_tied;
    own->high_tied = brackets[t].high_tied;
    for (int i = 0; i < BRACKET_COUNTS; ++i) own->counts[i] = 0;
    tallies[t].staged = a->stage_capacity;
  }
  block_barrier();

  // Sift each tile through each bracket.
  u32 nans = 0;
  ROLLED for (;;) {
    task_words(task, words, ITEMS);
    const u32 held = held_mask(tile_length(&source, start));
    if (minds_nans(task)) nans += count_nans(task, words, held);
    if (a->copies_tile) {
      UNROLL for (int j = 0; j < ITEMS; ++j) own_copy(a, tallies)[j * WARP] = (key_bits)words[j];
    }
    ROLLED for (u32 entry = 0; entry < task->entries; ++entry) {
      sift_words(a, buffers, tallies, lane, entry, words, held, start, exchange);
    }
    if (source.length - start <= a->chunks * keys_a_tile()) break;
    start += a->chunks * keys_a_tile();
    load_stripe(words, source.elements + start * source.stride, source.stride, tile_length(&source, start));
  }
  if (nans != 0) atomic_add(tallies[0].bracket.counts + COUNT_NANS, nans);
  block_barrier();

  // Add the block's counts to the lane's. The addition to COUNT_KEPT also reserves a place in the list for
  // the staged candidates.
  if (t < task->entries * BRACKET_COUNTS) {
    const u32 entry = t / BRACKET_COUNTS, part = t % BRACKET_COUNTS;
    u32 count = tallies[part == COUNT_NANS ? 0 : entry].bracket.counts[part];
    if (part == COUNT_KEPT) tallies[entry].staged = count = min(count, tallies[entry].staged);
    const u32 place = count != 0 ? atomic_add(brackets[entry].counts + part, count) : 0;
    if (part == COUNT_KEPT) tallies[entry].place = place;
  }
  block_barrier();

  // Copy the stages there.
  ROLLED for (u32 entry = 0; entry < task->entries; ++entry) {
    __local const key_bits* stage = stage_of(a, tallies, entry);
    __global key_bits* list = list_of(a, buffers, lane * task->entries + entry);
    const u32 place = tallies[entry].place;
    const u32 count = place + tallies[entry].staged <= a->capacity ? tallies[entry].staged : 0;
    ROLLED for (u32 i = t; i < count; i += block_threads()) list[place + i] = stage[i];
    ROLLED for (u32 i = t; i < (task->index_bytes != 0 ? count : 0); i += block_threads()) {
      ((__global u32*)(list + a->capacity))[place + i] = ((__local const u32*)(stage + a->stage_capacity))[i];
    }
  }
}
