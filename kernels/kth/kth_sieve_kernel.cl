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

FUNCTION candidate_room room_of_entry(const kth_sieve_arguments* a, kth_sieve_buffers buffers,
                                      __local kth_tally* tallies, u32 lane, u32 entry) {
  const u32 job = lane * a->task.entries + entry;
  __local u8* stages = (__local u8*)(tallies + MOST_ENTRIES);
  const candidate_room room = {
      (__local key_bits*)(stages + (u32)candidates_offset(&a->task, a->stage_capacity, entry)),
      (__global key_bits*)(buffers.candidates + candidates_offset(&a->task, a->capacity, job)),
      buffers.brackets[job].counts + COUNT_KEPT,
      a->stage_capacity,
      a->capacity,
      a->task.index_bytes != 0};
  return room;
}

// Counts the held words that a bracket does not keep, and marks those that it does.
FUNCTION u32 sift_words(__local kth_bracket* bracket, const word* words, u32 held) {
  const word low = (word)bracket->low, high = (word)bracket->high;
  const u32 from_low = mask_from(words, ITEMS, low);
  u32 within = held & from_low & ~mask_above(words, ITEMS, high);
  count_marked(bracket->counts + COUNT_BELOW, held & ~from_low);
  if (bracket->low_tied | bracket->high_tied) {
    const u32 past_low = mask_above(words, ITEMS, low), from_high = mask_from(words, ITEMS, high);
    count_marked(bracket->counts + COUNT_AT_LOW, within & ~past_low);
    count_marked(bracket->counts + COUNT_AT_HIGH, within & past_low & from_high);
    within &= past_low & ~from_high;
  }
  return within;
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

  // The first tile is on its way while the sample is still being searched.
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
    ROLLED for (u32 entry = 0; entry < task->entries; ++entry) {
      const u32 within = sift_words(&tallies[entry].bracket, words, held);
      const candidate_room room = room_of_entry(a, buffers, tallies, lane, entry);
      keep_marked(&room, tallies + entry, words, within, start + stripe_of(0).first, exchange);
    }
    if (source.length - start <= a->chunks * keys_a_tile()) break;
    start += a->chunks * keys_a_tile();
    load_stripe(words, source.elements + start * source.stride, source.stride, tile_length(&source, start));
  }
  if (nans != 0) atomic_add(tallies[0].bracket.counts + COUNT_NANS, nans);
  block_barrier();

  // Add the block's counts to the lane's. That of the staged candidates gives them their place.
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
    const candidate_room room = room_of_entry(a, buffers, tallies, lane, entry);
    const u32 place = tallies[entry].place;
    const u32 count = place + tallies[entry].staged <= room.capacity ? tallies[entry].staged : 0;
    for (u32 i = t; i < count; i += block_threads()) room.list[place + i] = room.stage[i];
    for (u32 i = t; i < (room.with_positions ? count : 0); i += block_threads()) {
      ((__global u32*)(room.list + room.capacity))[place + i] =
          ((__local const u32*)(room.stage + room.stage_capacity))[i];
    }
  }
}
