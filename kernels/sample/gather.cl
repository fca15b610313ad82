// ROUTE_GATHER: the kth of the groups' largest logits bounds top-k, so only about k groups need be read.

#pragma parameters BYTES BFLOAT

#include "kernels/sample/bins.cl"
#include "kernels/sample/few.cl"

#pragma instantiate "kernels/sample/crossing.cl" as u32 with NUMBER = u32

// Counts each group as one item: its largest logit at its last position, which ranks no higher than the true
// item.
FUNCTION void count_groups(item_format format, __global const group_note* groups, u32 count, u64 low,
                           u64 high, u32 shift, __local u32* counts) {
  ROLLED for (u32 first = 4 * thread_index(); first < count; first += 4 * block_threads()) {
    const four_groups four = load_four_groups(groups, first);
    UNROLL for (int j = 0; j < 4; ++j) {
      const u64 past = token_item(format, four.words[j], (first + j + 1) * GROUP_TOKENS - 1) - low;
      if (past <= high - low) atomic_inc(counts + (u32)(past >> shift));
    }
  }
}

// Returns an item that ranks no higher than the kth, and that at most k + k / 4 + 3 groups reach. `range` is
// that of the groups' words. It is a barrier, and reads the filters' reach only after one.
FUNCTION u64 bound_top_k(item_format format, __global const group_note* groups, u32 count,
                         word_range_groups range, __local u32* counts, __local draw_notes* notes,
                         __local u32* exchange) {
  u64 low = token_item(format, range.low, 0), high = last_item_through(format, range.high);
  u32 wanted = notes->rule.k;
  do {
    const u32 shift = shift_of_range(low, high);
    count_groups(format, groups, count, low, high, shift, counts);
    block_barrier();
    const pack own = take_own_bins(counts);
    const crew_sums_u32 sums = sum_crews_u32(own.limb, notes->totals, exchange);
    const crossing_u32 found = find_crossing_u32(own.limb, sums, wanted, exchange);
    if (found.exists) {
      note_bin(notes, low, high, shift, found.bin, wanted - found.before);
      notes->is_over = found.before + found.amount <= wanted + notes->rule.k / 4 + 2;
    }
    if (thread_index() == 0 && (wanted == 0 || wanted > sums.total)) note_no_bin(notes, NO_ITEM, NO_ITEM, 0);
    block_barrier();
    low = notes->low;
    high = notes->high;
    wanted = (u32)notes->wanted;
  } while (!notes->is_over);
  return min(high, last_item_through(format, notes->reach));
}

// Lists where the groups start that may hold an item through `last`. It is a barrier.
FUNCTION void choose_groups(item_format format, __global const group_note* groups, u32 count, u64 last,
                            __local u32* starts, __local u32* chosen) {
  ROLLED for (u32 first = 4 * thread_index(); first < count; first += 4 * block_threads()) {
    const four_groups four = load_four_groups(groups, first);
    UNROLL for (int j = 0; j < 4; ++j) {
      const u32 start = (first + j) * GROUP_TOKENS;
      if (token_item(format, four.words[j], start) <= last) starts[atomic_inc(chosen)] = start;
    }
  }
  block_barrier();
}

typedef struct {
  item_format format;
  float least;  // the least logit that is gathered
  __local few_item* few;
  __global u64* list;
  u32 capacity;
  __local u32* collected;
} item_gatherer;

// Gathers from the quads that lie `offset` into a batch of groups. Few items qualify, so a thread marks them
// in a mask and loads them again, as registers cannot be indexed.
FUNCTION void gather_quads(const item_gatherer* into, const logit_lane* lane, const u32* starts, u32 offset) {
  pack held[BATCH_QUADS];
  fetch_quads(lane, starts, offset, held, BATCH_QUADS);
  u32 chosen = 0;
  UNROLL for (int i = 0; i < BATCH_QUADS; ++i) {
    float logits[QUAD];
    widen_quad(held[i], logits);
    UNROLL for (int j = 0; j < QUAD; ++j) {
      if (is_at_least(logits[j], into->least)) chosen |= 1u << (i * QUAD + j);
    }
  }
  if (chosen == 0) return;
  ROLLED for (u32 slot = atomic_add(into->collected, popcount(chosen)); chosen != 0; ++slot) {
    const u32 bit = take_highest_bit(&chosen);
    u32 start = starts[0];
    UNROLL for (int i = 1; i < BATCH_QUADS; ++i) start = bit >= i * QUAD ? starts[i] : start;
    const u32 position = start + offset + bit % QUAD;
    const u64 token = token_item(into->format, word_of_logit(logit_in(lane, position)), position);
    if (slot < into->capacity) into->list[slot] = token;
    if (slot < FEW_ITEMS) into->few[slot].token = token;
  }
}

// The crews take the chosen groups in turns.
FUNCTION void gather_items(const item_gatherer* into, const logit_lane* lane, __local const u32* chosen,
                           u32 count) {
  ROLLED for (u32 turn = crew_index(); turn < count; turn += BATCH_QUADS * block_crews()) {
    u32 starts[BATCH_QUADS];
    UNROLL for (int i = 0; i < BATCH_QUADS; ++i) {
      starts[i] = turn + i * block_crews() < count ? chosen[turn + i * block_crews()] : BEYOND_LANES;
    }
    ROLLED for (u32 slice = 0; slice < GROUP_SLICES; ++slice) {
      gather_quads(into, lane, starts, slice * SLICE_TOKENS + index_in_crew() * QUAD);
    }
  }
}

// Lists the items up to a bound on top-k, and perhaps some that tie with it, and notes that bound as the
// last. Up to FEW_ITEMS of them also go to shared memory. It is a barrier.
FUNCTION void gather_top_k(const draw_arguments* a, __global const u8* logits, __global u8* scratch,
                           u32 groups, word_range_groups range, __local u8* shared, __local u32* exchange) {
  __local draw_notes* notes = (__local draw_notes*)shared;
  __global const group_note* surveyed = surveyed_groups(a, scratch);
  const weight_bins bins = weight_bins_in(shared);
  item_gatherer into;
  into.format = format_of(&a->tokens);
  const u64 last = bound_top_k(into.format, surveyed, groups, range, bins.counts, notes, exchange);
  choose_groups(into.format, surveyed, groups, last, bins.lows, &notes->chosen);

  if (thread_index() == 0) notes->last = last;
  into.least = logit_of_word(token_word(into.format, last));
  into.few = few_items_in(shared);
  into.list = (__global u64*)(scratch + a->at.list);
  into.capacity = a->list_capacity;
  into.collected = &notes->collected;
  const logit_lane lane = logits_at(&a->tokens, logits, notes->rule.offset[SAMPLING_LOGITS]);
  gather_items(&into, &lane, bins.lows, notes->chosen);
  block_barrier();
  pad_list(into.list, notes->collected, into.capacity);
  // With no groups the bins are still clear, and other threads may already be adding a nucleus's weights to
  // them.
  if (groups != 0) take_own_bins(bins.lows);
}
