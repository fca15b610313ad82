// Runs the rounds of rounds.cl, which serve every lane that has no quicker way to its cut.

#pragma parameters BYTES BFLOAT

#include "kernels/sample/fill_bins.cl"
#include "kernels/sample/partners.cl"

// Adopts the sieve's bracket. Returns false if a filter cuts before it, which makes it useless.
FUNCTION bool take_bracket(const draw_arguments* a, __local draw_notes* notes) {
  const item_format format = format_of(&a->tokens);
  if (notes->rule.p < 1 && of_halves(notes->sure) >= top_p_target(notes->rule.p, of_halves(notes->whole)))
    return false;
  if (notes->rule.k != 0 && notes->counted >= notes->rule.k) return false;
  notes->first = first_item_from(format, notes->from);
  notes->last = last_item_through(format, notes->to);
  notes->cut = last_item_through(format, notes->reach);
  notes->is_listed = !notes->overflowed;
  notes->chunk_shift = a->chunk_shift;
  return true;
}

// Reads the lane for one round. If that is much work, and the lane has partners, they share it.
// `shared_rounds` counts how often they did.
FUNCTION void read_lane(const draw_arguments* a, const bin_round* now, __local draw_notes* notes,
                        __global const u8* logits, __global u8* scratch, u32* shared_rounds) {
  const logit_lane lane = logits_at(&a->tokens, logits, notes->rule.offset[SAMPLING_LOGITS]);
  const group_span span = groups_of_round(now, groups_in(lane.length));
  const bool shares = HAS_PTX && a->partner_shift != 0 && notes->rule.route == ROUTE_SIEVE &&
                      now->step != STEP_COLLECT && *shared_rounds < SHARED_ROUNDS &&
                      span.end > span.first + BATCH_QUADS * block_crews();
  __global u32* record =
      (__global u32*)(scratch + a->records_at) + *shared_rounds * record_words(block_threads());
  const u32 parts = shares ? 1u << a->partner_shift : 1;
  while (true) {
    const u32 part = shares ? take_part(record, &notes->ticket) : 0;
    if (part >= parts) break;
    bin_lane(now, notes, &lane, surveyed_groups(a, scratch), part, parts);
    if (!shares) return;
    hand_in_part(record, part, &now->bins, notes->extremes);
  }
  if (HAS_PTX) take_sums(record, parts, &now->bins, notes->extremes);
  ++*shared_rounds;
}

// Fills the bins for one round, from the list or the lane, and from what the sieve summed.
FUNCTION void fill_round(const draw_arguments* a, const bin_round* now, __local draw_notes* notes,
                         __global const u8* logits, __global u8* scratch, u32* shared_rounds) {
  if (now->step == STEP_DONE) return;
  if (now->first <= now->last) {
    if (notes->is_listed) {
      const u32 shift = notes->chunk_shift;
      const list_share list = share_of_list(a, scratch, shift, notes->listed[chunk_of_thread(shift)]);
      bin_list(now, notes, &list);
    } else {
      read_lane(a, now, notes, logits, scratch, shared_rounds);
    }
  }
  if (now->step == STEP_GROUP && of_halves(notes->sure) != 0) {
    bin_groups(now, surveyed_groups(a, scratch), (__global const u64*)(scratch + a->at.sure), notes->from);
  }
}

// Scans and clears the bins. Returns true in exactly one thread, which has the `result`: the one with the bin
// in which the running sum reaches the round's target, or the first thread if no bin does. It is a barrier.
FUNCTION bool scan_bins(const bin_round* now, __local draw_notes* notes, round_result* result,
                        __local u32* exchange) {
  const pack counts = take_own_bins(now->bins.counts);
  u64 amounts[WEIGHT_BINS_PER_THREAD];
  take_own_weights(now->bins, amounts);
  UNROLL for (int j = 0; j < WEIGHT_BINS_PER_THREAD; ++j) {
    if (now->step == STEP_TOP_K) amounts[j] = counts.limb[j];
  }
  const crew_sums_u64 sums = sum_crews_u64(amounts, notes->totals, exchange);
  result->total = sums.total;
  result->target = now->wanted != 0 ? now->wanted : share_of_total(notes, now->step, sums.total);
  const crossing_u64 found = find_crossing_u64(amounts, sums, result->target, exchange);
  result->exists = found.exists;
  result->bin = found.exists ? WEIGHT_BINS_PER_THREAD * thread_index() + found.bin : 0;
  result->count = counts.limb[0];
  UNROLL for (u32 j = 1; j < WEIGHT_BINS_PER_THREAD; ++j) {
    if (found.bin == j) result->count = counts.limb[j];
  }
  result->before = found.before;
  result->through = found.before + found.amount;
  return found.exists || (thread_index() == 0 && result->target > sums.total);
}

// Sets up the first round. It is a barrier.
FUNCTION void begin_rounds(const draw_arguments* a, bool has_work, __local draw_notes* notes) {
  const u32 route = notes->rule.route;
  block_barrier_global();
  if (thread_index() == 0 && !has_work) notes->step = STEP_DONE;
  if (thread_index() == 0 && has_work) {
    const u64 bound = notes->last;
    if (route != ROUTE_SIEVE || !take_bracket(a, notes)) {
      open_bracket(notes, format_of(&a->tokens));
      notes->chunk_shift = 0;
    }
    if (route == ROUTE_GATHER) {
      notes->last = bound;
      notes->listed[0] = notes->collected;
      notes->is_listed = notes->collected <= a->list_capacity;
    }
    begin_step(a, notes, STEP_TOP_K);
  }
  block_barrier();
}

// Runs rounds until the token's group is found, or until all that top-k can keep are a few items in shared
// memory, and says whether it was the latter. A round that collects items needs no scan, but PoCL cannot
// branch around its barriers.
FUNCTION bool run_rounds(const draw_arguments* a, __global const u8* logits, __global u8* scratch,
                         __local u8* shared, __local u32* exchange) {
  __local draw_notes* notes = (__local draw_notes*)shared;
  bool collects;
  u32 shared_rounds = 0;
  do {
    const bin_round now = read_round(a, notes, shared);
    collects = now.step == STEP_COLLECT;
    fill_round(a, &now, notes, logits, scratch, &shared_rounds);
    block_barrier();
    if (!FRAGILE_BARRIERS && collects) break;
    round_result result;
    const bool ends_round = scan_bins(&now, notes, &result, exchange);
    if (ends_round && collects) notes->step = STEP_DONE;
    if (ends_round && now.step < STEP_DONE) end_round(a, notes, result);
    block_barrier();
  } while (notes->step != STEP_DONE);
  return collects;
}
