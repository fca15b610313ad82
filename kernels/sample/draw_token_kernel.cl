// A block finds where a lane's filters cut, and draws its token, in the rounds that rounds.cl describes.

#pragma parameters BYTES

#include "kernels/base/per_lane.cl"
#include "kernels/base/widths.cl"
#include "kernels/sample/fill_bins.cl"

#pragma instantiate "kernels/block/scan.cl" as u64 with NUMBER = u64

typedef struct {
  __global const u8* logits;
  __global const void* uniforms;
  __global u8* scratch;
  __global void* tokens_out;
  __global float* logprobs_out;
} draw_buffers;

// Gathers what the blocks of the sieve reported into the notes.
FUNCTION void add_reports(const draw_arguments* a, __local draw_notes* notes,
                          __global const chunk_report* reports) {
  for (u32 chunk = thread_index(); chunk < 1u << a->chunk_shift; chunk += block_threads()) {
    const chunk_report report = reports[chunk];
    notes->listed[chunk] = (u32)report.listed;
    add_to_halves(&notes->sure[0], &notes->sure[1], report.sure);
    if (report.listed > a->list_capacity >> a->chunk_shift) atomic_or(&notes->overflowed, 1u);
  }
}

// Adopts the sieve's bracket. Returns false if top-p cuts before it, which makes it useless.
FUNCTION bool take_bracket(const draw_arguments* a, __local draw_notes* notes, sieve_bracket bracket) {
  const item_format format = format_of(&a->tokens);
  notes->whole = bracket.whole;
  if (notes->rule.p < 1 && sure_weight(notes) >= top_p_target(notes->rule.p, bracket.whole)) return false;
  notes->first = first_item_from(format, bracket.from);
  notes->last = last_item_through(format, bracket.to);
  notes->cut = last_item_through(format, notes->reach);
  notes->is_listed = !notes->overflowed;
  notes->chunk_shift = a->chunk_shift;
  return true;
}

// Fills the bins for one round, from the survey's groups, the list or the lane itself.
FUNCTION void fill_round(const draw_arguments* a, const bin_round* now, __local draw_notes* notes,
                         __global const u8* logits, __global u8* scratch) {
  const logit_lane lane = logits_at(&a->tokens, logits, notes->rule.offset[SAMPLING_LOGITS]);
  __global const u32* words = (__global const u32*)(scratch + a->at.words);
  __global u64* list = (__global u64*)(scratch + a->at.list);
  if (now->step == STEP_DONE) return;
  if (now->step == STEP_GATHER) {
    gather_items(now, notes, &lane, words, list, a->list_capacity);
    return;
  }
  if (now->step == STEP_BOUND) {
    bin_largest_logits(now, words, groups_in(lane.length));
    return;
  }
  const bool by_survey = now->step < STEP_BOUND || notes->rule.route == ROUTE_UNFILTERED;
  if (by_survey || (now->step == STEP_GROUP && sure_weight(notes) != 0)) {
    __global const u32* sums =
        (__global const u32*)(scratch + (now->step == STEP_RAW ? a->at.raw_sums : a->at.sums));
    bin_groups(now, words, by_survey ? sums : 0, (__global const u64*)(scratch + a->at.sure));
  }
  if (by_survey || now->first > now->last) return;
  if (notes->is_listed) {
    bin_list(now, notes, list, a->list_capacity);
  } else {
    bin_lane(now, notes, &lane, words);
  }
}

// Scans and clears the bins. Returns true in exactly one thread: the one that `found` the bin in which the
// running sum reaches the round's target, or the last thread if no bin does. It is a barrier.
FUNCTION bool find_crossing(u32 step, const weight_bins* bins, __local draw_notes* notes, crossing* found,
                            __local u32* exchange) {
  const pack counts = take_own_bins(bins->counts), lows = take_own_bins(bins->lows),
             highs = take_own_bins(bins->highs);
  u64 amounts[WEIGHT_BINS_PER_THREAD], own = 0;
  UNROLL for (int j = 0; j < WEIGHT_BINS_PER_THREAD; ++j) {
    amounts[j] = upsample(highs.limb[j], only_counts(step) ? counts.limb[j] : lows.limb[j]);
    own += amounts[j];
  }
  u64 sum = block_exclusive_sum_u64(own, exchange);
  const bool is_last = thread_index() == block_threads() - 1;
  if (is_last) {
    notes->total = sum + own;
    notes->target = target_of_round(notes, sum + own);
  }
  block_barrier();

  const u64 target = notes->target;
  found->exists = sum < target && target <= sum + own;
  if (!found->exists) return is_last && target > sum + own;
  UNROLL for (int j = 0; j < WEIGHT_BINS_PER_THREAD; ++j) {
    if (sum < target) {
      found->bin = WEIGHT_BINS_PER_THREAD * thread_index() + j;
      found->count = counts.limb[j];
      found->before = sum;
      found->through = sum + amounts[j];
    }
    sum += amounts[j];
  }
  return true;
}

// A crew finds the drawn token in the group that the rounds chose. It takes the last token with any weight
// before which the sum is below `notes->wanted`. That exists even if the group's sum was rounded up.
FUNCTION u32 token_in_group(const draw_arguments* a, __local const draw_notes* notes, const logit_lane* lane,
                            __local u32* exchange) {
  const item_format format = format_of(&a->tokens);
  const weighing scale = weighing_of(notes->rule.draw_scale, notes->best);
  u32 token = 0;
  u64 before = 0;
  ROLLED for (u32 slice = 0; slice < GROUP_SLICES; ++slice) {
    const u32 start = notes->token + slice * SLICE_TOKENS + index_in_crew() * QUAD;
    pack quad;
    float logits[QUAD], distances[QUAD];
    u64 weights[QUAD];
    fetch_from_groups(lane, start, &quad, 1);
    widen_quad(lane, quad, logits);
    distances_of(scale, logits, distances, QUAD);
    UNROLL for (int j = 0; j < QUAD; ++j) {
      const bool is_kept = token_item(format, word_of_logit(logits[j]), start + j) <= notes->cut;
      weights[j] = is_kept ? weight_at(scale, distances[j]) : 0;
    }
#if HAS_SUBGROUPS
    before = warp_exclusive_sum_u64(weights[0] + weights[1] + weights[2] + weights[3], exchange);
#endif
    UNROLL for (int j = 0; j < QUAD; ++j) {
      if (weights[j] != 0 && before < notes->wanted) token = start + j;
      before += weights[j];
    }
  }
  return crew_max(token);
}

FUNCTION float logprob_of(const draw_arguments* a, __local const draw_notes* notes, float logit) {
  const bool raw = a->tokens.has_raw_sums;
  const weighing scale = weighing_of(raw ? scale_at(1.0f) : notes->rule.draw_scale, notes->best);
  const float distance = word_of_logit(logit) == notes->best ? 0.0f : distance_of(scale, logit);
  const float log_total = exact_log2(raw ? notes->raw : notes->kept, WEIGHT_BITS);
  return fma(distance, scale.factor, -log_total) * 0.693147181f;
}

FUNCTION void write_verdict(__local const draw_notes* notes, __global lane_verdict* verdict) {
  const bool is_dead = notes->best >= DEAD_WORD;
  verdict->cut = is_dead ? 0 : notes->cut;
  verdict->best = notes->best;
  verdict->normalizer = is_dead ? 0.0f : exact_quotient(1.0f, truncated_float(notes->kept));
}

// One crew calls this. If the token `is_known` the notes hold it, and otherwise only its group. A lane whose
// logits are all NaN or -inf gets the token -1.
FUNCTION void write_token(const draw_arguments* a, const draw_buffers* buffers,
                          __local const draw_notes* notes, bool is_known, __local u32* exchange) {
  const bool is_dead = notes->best >= DEAD_WORD;
  const logit_lane lane = logits_at(&a->tokens, buffers->logits, notes->rule.offset[SAMPLING_LOGITS]);
  const u32 token = is_dead ? 0 : is_known ? notes->token : token_in_group(a, notes, &lane, exchange);
  if (index_in_crew() != 0) return;
  store_index(buffers->tokens_out, notes->rule.offset[SAMPLING_OUT], is_dead ? ~(u64)0 : token,
              a->token_bytes);
  if (!a->has_logprobs) return;
  buffers->logprobs_out[notes->rule.offset[SAMPLING_LOGPROBS_OUT]] =
      is_dead ? logit_of_word(DEAD_WORD) : logprob_of(a, notes, logit_in(&lane, token));
}

enum { WAITS_ITSELF };

FUNCTION void run(const draw_arguments* a, draw_buffers buffers, __local u32* exchange, __local u8* shared) {
  __global u8* scratch = buffers.scratch + (u64)block_index() * a->tokens.lane_bytes;
  __local draw_notes* notes = (__local draw_notes*)shared;
  const weight_bins bins = weight_bins_in(shared);

  // Get ready while the launch before this one drains, which does not write the uniforms.
  const float u = per_lane_float(a->uniforms, buffers.uniforms, a->first_lane + block_index());
  clear_own_bins(&bins);
  if (thread_index() == 0) notes->sure[0] = notes->sure[1] = notes->overflowed = notes->collected = 0;
  wait_for_previous_launch();

  // Find the largest logit, and collect what the earlier launches left.
  const lane_rule rule = *(__global const lane_rule*)scratch;
  const word_range_groups range =
      range_of_groups((__global const u32*)(scratch + a->at.words), groups_in(a->tokens.length), exchange);
  if (rule.route == ROUTE_SIEVE)
    add_reports(a, notes, (__global const chunk_report*)(scratch + a->at.reports));
  block_barrier();

  // Set up the first round.
  const u32 min_p_word = crew_index() == 0 ? min_p_limit(&rule, range.low) : 0;
  if (thread_index() == 0) {
    notes->rule = rule;
    notes->u = u > 0 ? fmin(u, 0x1.fffffep-1f) : 0.0f;
    notes->best = range.low;
    notes->worst_group = range.high;
    notes->min_p_word = min_p_word;
    notes->reach = reach_of_filters(&rule, a->tokens.order, range.low, min_p_word);
    if (rule.route != ROUTE_SIEVE ||
        !take_bracket(a, notes, *(__global const sieve_bracket*)(scratch + a->at.bracket))) {
      open_bracket(notes, format_of(&a->tokens));
      notes->chunk_shift = 0;
    }
    begin_step(a, notes, range.low < DEAD_WORD ? STEP_RAW : STEP_DONE);
  }
  block_barrier();

  // Run rounds until the token's group is found, or until all that top-k can keep are a few items in shared
  // memory. A round that collects items needs no scan, but PoCL cannot branch around its barriers.
  bool has_few = false;
  do {
    const bin_round now = read_round(a, notes, shared);
    const bool collects = now.step == STEP_GATHER || now.step == STEP_COLLECT;
    fill_round(a, &now, notes, buffers.logits, scratch);
    block_barrier_global();
    has_few = collects && notes->collected <= most_few();
    if (!FRAGILE_BARRIERS && has_few) break;
    crossing found = {false, 0, 0, 0, 0};
    bool ends_round = thread_index() == 0;
    if (FRAGILE_BARRIERS || !collects) ends_round = find_crossing(now.step, &bins, notes, &found, exchange);
    if (ends_round && has_few) notes->step = STEP_DONE;
    if (ends_round && !has_few && now.step != STEP_DONE) end_round(a, notes, found);
    block_barrier();
  } while (notes->step != STEP_DONE);

  // Draw, and write the result.
  if (FRAGILE_BARRIERS || has_few)
    draw_among_few(a, notes, few_items_in(shared), has_few ? notes->collected : 0);
  if (a->token_bytes == 0) {
    if (thread_index() == 0) write_verdict(notes, (__global lane_verdict*)(scratch + a->at.verdict));
  } else if (crew_index() == 0) {
    write_token(a, &buffers, notes, has_few, exchange);
  }
}
