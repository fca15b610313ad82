// A block finds where a lane's filters cut, and draws its token; see sampling.h.

// ALONE changes only how many registers it may have; see common/sample/kernels.hpp.
#pragma parameters BYTES BFLOAT ALONE

#include "kernels/base/per_lane.cl"
#include "kernels/base/widths.cl"
#include "kernels/sample/gather.cl"
#include "kernels/sample/nucleus.cl"
#include "kernels/sample/pick_group.cl"
#include "kernels/sample/run_rounds.cl"

typedef struct {
  __global const u8* logits;
  __global const void* uniforms;
  __global u8* scratch;
  __global void* tokens_out;
  __global float* logprobs_out;
} draw_buffers;

// Loads the report of the chunk whose part of the list this thread reads, and adds the reports up in the
// notes.
FUNCTION chunk_report add_reports(const draw_arguments* a, __global const u8* scratch,
                                  __local draw_notes* notes) {
  const u32 chunk = chunk_of_thread(a->chunk_shift);
  const chunk_report report = ((__global const chunk_report*)(scratch + a->at.reports))[chunk];
  if ((thread_index() & ((block_threads() >> a->chunk_shift) - 1)) == 0) {
    notes->listed[chunk] = report.listed;
    if (report.counted != 0) atomic_add(&notes->counted, report.counted);
    if (report.sure != 0) add_to_halves(&notes->sure[0], &notes->sure[1], report.sure);
    if (report.listed > a->list_capacity >> a->chunk_shift) atomic_or(&notes->overflowed, 1u);
  }
  if (thread_index() == 0) {
    notes->whole[0] = (u32)report.whole;
    notes->whole[1] = (u32)(report.whole >> 32);
    notes->from = report.from;
    notes->to = report.to;
  }
  return report;
}

// A crew finds the drawn token in the group at which u points. It takes the last token with any weight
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
    fetch_from_groups(lane, start, &quad, 1, false);
    widen_quad(quad, logits);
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
  const weighing scale = weighing_of(raw ? unit_scale() : notes->rule.draw_scale, notes->best);
  const float distance = word_of_logit(logit) == notes->best ? 0.0f : distance_of(scale, logit);
  const float log_total = exact_log2(raw ? of_halves(notes->raw) : notes->kept, WEIGHT_BITS);
  return fma(distance, scale.factor, -log_total) * 0.693147181f;
}

FUNCTION void write_verdict(__local const draw_notes* notes, __global lane_verdict* verdict) {
  const bool is_dead = notes->best >= DEAD_WORD;
  verdict->unused[0] = verdict->unused[1] = 0;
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

// Notes how far down the filters reach. One crew calls this.
FUNCTION void note_reach(const draw_arguments* a, __local draw_notes* notes, u32 best) {
  const lane_rule rule = notes->rule;
  const u32 min_p_word = min_p_limit(&rule, best);
  const u32 reach = reach_of_filters(&rule, a->tokens.order, best, min_p_word);
  if (index_in_crew() != 0) return;
  notes->best = best;
  notes->min_p_word = min_p_word;
  notes->reach = reach;
  notes->cut = last_item_through(format_of(&a->tokens), reach);
}

// These two are computed afresh, which keeps them out of the registers of the phases that do not use them.
FUNCTION bool leads(const draw_arguments* a) {
  return (afresh(block_index()) & ((1u << a->partner_shift) - 1)) == 0;
}

FUNCTION __global u8* scratch_of_block(const draw_arguments* a, const draw_buffers* buffers) {
  return buffers->scratch + (u64)(afresh(block_index()) >> a->partner_shift) * a->tokens.lane_bytes;
}

FUNCTION void write_result(const draw_arguments* a, const draw_buffers* buffers,
                           __local const draw_notes* notes, bool is_known, __local u32* exchange) {
  if (leads(a) && a->token_bytes == 0) {
    if (thread_index() == 0)
      write_verdict(notes, (__global lane_verdict*)(scratch_of_block(a, buffers) + a->at.verdict));
  } else if (leads(a) && crew_index() == 0) {
    write_token(a, buffers, notes, is_known, exchange);
  }
}

enum { WAITS_ITSELF };

// PoCL cannot branch around barriers, so there each lane goes through every phase, with no work in those that
// it does not need.
FUNCTION void run(const draw_arguments* a, draw_buffers buffers, __local u32* exchange, __local u8* shared) {
  const u32 lane_index = block_index() >> a->partner_shift;
  __global u8* scratch = scratch_of_block(a, &buffers);
  __global const group_note* surveyed = surveyed_groups(a, scratch);
  __local draw_notes* notes = (__local draw_notes*)shared;

  // Get ready while the launch before this one drains, which does not write the uniforms.
  const float u = per_lane_float(a->uniforms, buffers.uniforms, a->first_lane + lane_index);
  const weight_bins bins = weight_bins_in(shared);
  clear_own_bins(&bins);
  if (thread_index() == 0) {
    notes->u = u > 0 ? fmin(u, 0x1.fffffep-1f) : 0.0f;
    notes->raw[0] = notes->raw[1] = notes->whole[0] = notes->whole[1] = 0;
    notes->sure[0] = notes->sure[1] = notes->counted = notes->overflowed = 0;
    notes->collected = notes->chosen = notes->token = notes->few_weight[0] = notes->few_weight[1] = 0;
  }
  if (!a->follows_sieve) wait_for_previous_launch();

  // Read the rule into the notes, which start with it, and find the largest logit. The last crew has the
  // fewest groups, and works out the filters' reach. The routes that skip the barrier read that after a later
  // one.
  const u32 part_of_rule = ((__global const u32*)scratch)[thread_index() % (sizeof(lane_rule) / 4)];
  const word_range_groups own = range_of_own_groups(surveyed, groups_in(a->tokens.length));
  if (thread_index() < sizeof(lane_rule) / 4) ((__local u32*)shared)[thread_index()] = part_of_rule;
  const word_range_groups range = block_range_groups(own, exchange);
  const lane_rule rule = notes->rule;
  const u32 best = range.low, groups = best < DEAD_WORD ? groups_in(a->tokens.length) : 0;
  bool picks = rule.route == ROUTE_UNFILTERED || (rule.route == ROUTE_SIEVE && sieve_sums_all(&rule, best));
  const bool is_nucleus =
      rule.k == 0 && p_is_of_whole(&rule, a->tokens.order) && is_plain(weighing_of(rule.draw_scale, best));
  const bool gathers = rule.route == ROUTE_GATHER;
  if (HAS_PTX && !leads(a) && (picks || rule.route != ROUTE_SIEVE)) return;
  if (crew_index() == block_crews() - 1) note_reach(a, notes, best);
  if (FRAGILE_BARRIERS || rule.route == ROUTE_DIRECT || rule.route == ROUTE_SIEVE) block_barrier();

  // A lane with no filter needs only two phases. It has a copy of them here, since a jump over the others
  // would have to wait for its instructions.
  if (HAS_PTX && rule.route == ROUTE_UNFILTERED && !a->tokens.has_raw_sums && !a->follows_sieve) {
    const kept_weights kept = {surveyed, true, weighing_of(rule.draw_scale, best), 0, 0, false};
    pick_group(&kept, groups, shared, exchange);
    write_result(a, &buffers, notes, false, exchange);
    return;
  }

  // Sum the lane at temperature 1 for raw log-probabilities, and for top-p if the sieve does not.
  if (a->tokens.has_raw_sums) {
    __global const group_note* raw = (__global const group_note*)(scratch + a->at.raw_groups);
    add_from_crew(notes->raw, weigh_own_groups(weighing_of(unit_scale(), best), raw, groups));
  }
  if (rule.route != ROUTE_SIEVE && p_is_of_whole(&rule, a->tokens.order))
    add_from_crew(notes->whole, weigh_own_groups(weighing_of(rule.filter_scale, best), surveyed, groups));
  if (a->follows_sieve) wait_for_previous_launch();

  // Narrow down the tokens that are kept: top-k to a few, or top-p to its cut.
  if (FRAGILE_BARRIERS || gathers)
    gather_top_k(a, buffers.logits, scratch, gathers ? groups : 0, range, shared, exchange);
  bool has_few = gathers && groups != 0 && notes->collected <= most_few();
  bool has_nucleus = false;
  if (FRAGILE_BARRIERS || (rule.route == ROUTE_SIEVE && !picks)) {
    const bool is_sifted = rule.route == ROUTE_SIEVE && !picks && groups != 0;
    chunk_report report = {0, 0, 0, 0, 0, 0};
    if (is_sifted) report = add_reports(a, scratch, notes);
    const bool tries = is_sifted && is_nucleus && groups <= WEIGHT_BINS_PER_THREAD * block_threads();
    if (FRAGILE_BARRIERS || tries) has_nucleus = cut_nucleus(a, scratch, &report, tries, shared, exchange);
  }

  // Find the token's group at once if no cut is left to find, and otherwise run rounds.
  picks |= has_nucleus;
  if (FRAGILE_BARRIERS || picks) {
    kept_weights kept;
    kept.groups = surveyed;
    kept.is_surveyed = rule.route == ROUTE_UNFILTERED;
    kept.scale = weighing_of(notes->rule.draw_scale, best);
    kept.sure = (__global const u64*)(scratch + a->at.sure);
    kept.from = has_nucleus ? notes->from : kept.is_surveyed ? 0 : notes->reach + 1;
    kept.has_bins = has_nucleus;
    pick_group(&kept, picks ? groups : 0, shared, exchange);
  }
  const bool searches = !picks && !has_few && groups != 0;
  if (FRAGILE_BARRIERS || searches) {
    begin_rounds(a, searches, notes);
    const bool collects = run_rounds(a, buffers.logits, scratch_of_block(a, &buffers), shared, exchange);
    has_few = collects || (FRAGILE_BARRIERS && has_few);
  }

  // Draw, and write the result.
  if (FRAGILE_BARRIERS || has_few)
    draw_among_few(a, notes, few_items_in(shared), has_few ? notes->collected : 0);
  write_result(a, &buffers, notes, has_few, exchange);
}
