// The first launch of sampling; see sampling.h. A crew reads some neighbouring groups of a lane. It writes
// each group's largest logit and, if the lane's options need them, its weight and a sample of its logits.

#pragma parameters BYTES BFLOAT

#include "kernels/base/layout.cl"
#include "kernels/base/per_lane.cl"
#include "kernels/base/scramble.cl"
#include "kernels/sample/logits.cl"
#include "kernels/sample/rule.cl"

typedef struct {
  __global const u8* logits;
  __global const void* temperature;
  __global const void* top_k;
  __global const void* top_p;
  __global const void* min_p;
  __global u8* scratch;
} survey_buffers;

FUNCTION lane_rule read_rule(const survey_arguments* a, const survey_buffers* buffers, u64 lane) {
  const float temperature = per_lane_float(a->temperature, buffers->temperature, lane);
  const i64 k = per_lane_integer(a->top_k, buffers->top_k, lane);
  const float p = per_lane_float(a->top_p, buffers->top_p, lane);
  const float min_p = per_lane_float(a->min_p, buffers->min_p, lane);
  const bool first_alone = temperature < 0x1p-126f || k == 1 || p < 0x1p-126f || min_p > 1;

  lane_rule rule;
  rule.temperature = first_alone || temperature != temperature ? 1.0f : temperature;
  rule.filter_temperature = a->tokens.order == FILTERS_TEMPERATURE_LAST ? 1.0f : rule.temperature;
  rule.k = first_alone ? 1 : k > 0 && k < a->tokens.length ? (u32)k : 0;
  rule.p = !first_alone && p < 1 ? p : 1.0f;
  rule.min_p = !first_alone && float_bits(min_p) <= float_bits(1.0f) ? min_p : 0.0f;
  rule.route = rule.k == 0 && rule.p == 1 && !has_min_p(&rule) ? ROUTE_UNFILTERED
               : a->tokens.is_short                            ? ROUTE_DIRECT
               : rule.k != 0 && rule.k <= a->most_gathered     ? ROUTE_GATHER
                                                               : ROUTE_SIEVE;
  return rule;
}

FUNCTION u32 best_of_quad(const float* logits) {
#if HAS_PTX  // There fmax skips every NaN and keeps denormals.
  return word_of_logit(fmax(fmax(logits[0], logits[1]), fmax(logits[2], logits[3])));
#else
  return min(min(word_of_logit(logits[0]), word_of_logit(logits[1])),
             min(word_of_logit(logits[2]), word_of_logit(logits[3])));
#endif
}

// `held` is this thread's quad of the first slice, and `start` is where that quad lies. A thread that is a
// crew by itself reads the other slices from the cache.
FUNCTION void widen_slice(const logit_lane* lane, pack held, u32 start, u32 slice, float* logits) {
  if (slice != 0) fetch_from_groups(lane, start + slice * SLICE_TOKENS, &held, 1, false);
  widen_quad(held, logits);
}

FUNCTION u32 best_of_group(const logit_lane* lane, pack held, u32 start) {
  u32 best = DEAD_WORD;
  ROLLED for (u32 slice = 0; slice < GROUP_SLICES; ++slice) {
    float logits[QUAD];
    widen_slice(lane, held, start, slice, logits);
    best = min(best, best_of_quad(logits));
  }
  return ~crew_max(~best);
}

// The sample has one token of every 16, from a scrambled place that the held groups share.
FUNCTION void sample_groups(const logit_lane* lane, const pack* held, u32 start, __global float* sample) {
  ROLLED for (u32 slice = 0; slice < GROUP_SLICES; ++slice) {
    const u32 position = start + slice * SLICE_TOKENS, stratum = position / (GROUP_TOKENS / SAMPLED_IN_GROUP);
    const u32 place = scrambled_fraction(stratum) >> 28;
    if (place / QUAD != position / QUAD % 4) continue;
    UNROLL for (int i = 0; i < BATCH_QUADS; ++i) {
      float logits[QUAD];
      widen_slice(lane, held[i], start + i * GROUP_TOKENS, slice, logits);
      (sample + stratum)[i * SAMPLED_IN_GROUP] =
          place & 2 ? (place & 1 ? logits[3] : logits[2]) : (place & 1 ? logits[1] : logits[0]);
    }
  }
}

FUNCTION u32 sum_of_own_weights(const logit_lane* lane, pack held, u32 start, weighing scale,
                                const bool is_known_plain) {
  u32 sum = 0;
  ROLLED for (u32 slice = 0; slice < GROUP_SLICES; ++slice) {
    float logits[QUAD];
    widen_slice(lane, held, start, slice, logits);
    UNROLL for (int j = 0; j < QUAD; ++j) {
      sum += group_weight_at(
          scale, is_known_plain ? plain_distance(scale, logits[j]) : distance_of(scale, logits[j]));
    }
  }
  return crew_sum(sum);
}

// Writes the notes of a batch's groups. The arrays are padded, so the last batch fits too.
FUNCTION void note_groups(__global group_note* notes, pack best, pack sums) {
  if (index_in_crew() != 0) return;
  UNROLL for (int i = 0; i < BATCH_QUADS; i += 2) {
    const pack two = {{best.limb[i], sums.limb[i], best.limb[i + 1], sums.limb[i + 1]}};
    store_pack((__global u8*)(notes + i), two, BATCH_QUADS == 1 ? 8 : 16);
  }
}

// Weighs a batch's groups, and writes their notes. Where a scale is not plain it loads them again, one at a
// time, which keeps that rare case out of the usual one's code.
FUNCTION void weigh_batch(const logit_lane* lane, const pack* held, pack best, u32 group,
                          temperature_scale scale, __global group_note* notes) {
  const u32 start = group * GROUP_TOKENS + index_in_crew() * QUAD;
  u32 least = best.limb[0];
  UNROLL for (int i = 1; i < BATCH_QUADS; ++i) least = min(least, best.limb[i]);
  if (is_plain(weighing_of(scale, least))) {
    pack sums = pack_of(0);
    UNROLL for (int i = 0; i < BATCH_QUADS; ++i) {
      sums.limb[i] =
          sum_of_own_weights(lane, held[i], start + i * GROUP_TOKENS, weighing_of(scale, best.limb[i]), true);
    }
    note_groups(notes + group, best, sums);
    return;
  }
  ROLLED for (u32 i = 0; i < BATCH_QUADS; ++i) {
    const u32 position = start + i * GROUP_TOKENS;
    pack quad;
    fetch_from_groups(lane, position, &quad, 1, false);
    group_note note;
    note.best = best_of_group(lane, quad, position);
    note.sum = sum_of_own_weights(lane, quad, position, weighing_of(scale, note.best), false);
    if (index_in_crew() == 0) notes[group + i] = note;
  }
}

FUNCTION void run(const survey_arguments* a, survey_buffers buffers, __local u32* exchange,
                  __local u8* shared) {
  const u32 task = block_index() * block_crews() + crew_index();
  if (task >= a->tasks.count) return;

  // Find the lane, and start to load it.
  const u32 lane_index = quotient(task, a->tasks.by_lane);
  const u32 first = (task - lane_index * a->tasks.per_lane) * a->tasks.task_groups;
  const u32 end = min(first + a->tasks.task_groups, padded_groups_in(a->tokens.length));
  const offsets place = locate_lane(&a->shape, a->first_lane + lane_index);
  const logit_lane lane = logits_at(&a->tokens, buffers.logits, place.of[SAMPLING_LOGITS]);
  prefetch_groups(&lane, first);

  // Read its options. Its first task leaves them for the later launches.
  __global u8* scratch = buffers.scratch + (u64)lane_index * a->tokens.lane_bytes;
  const sampling_scratch at = lay_out_sampling(lane.length);
  lane_rule rule = read_rule(a, &buffers, a->first_lane + lane_index);
  UNROLL for (int k = 0; k < 3; ++k) rule.offset[k] = place.of[k];
  rule.draw_scale = scale_at(rule.temperature);
  rule.filter_scale = a->tokens.order == FILTERS_TEMPERATURE_LAST ? unit_scale() : rule.draw_scale;
  if (first == 0 && index_in_crew() == 0) *(__global lane_rule*)scratch = rule;

  const bool unfiltered = rule.route == ROUTE_UNFILTERED;
  const bool needs_sums = unfiltered || p_is_of_whole(&rule, a->tokens.order);
  const bool needs_sample = rule.route == ROUTE_SIEVE && (rule.k != 0 || rule.p < 1);
  const temperature_scale own_scale = unfiltered ? rule.draw_scale : rule.filter_scale;
  ROLLED for (u32 group = first; group < end; group += BATCH_QUADS) {
    // Find each group's largest logit.
    const u32 start = group * GROUP_TOKENS + index_in_crew() * QUAD;
    pack held[BATCH_QUADS], best = pack_of(0);
    fetch_from_groups(&lane, start, held, BATCH_QUADS, false);
    if (group + BATCH_QUADS < end) prefetch_groups(&lane, group + BATCH_QUADS);
    UNROLL for (int i = 0; i < BATCH_QUADS; ++i) {
      best.limb[i] = best_of_group(&lane, held[i], start + i * GROUP_TOKENS);
    }
    if (!needs_sums) note_groups((__global group_note*)(scratch + at.groups) + group, best, pack_of(0));

    // Sum its weights at the rule's temperature, and then at 1, as far as they are needed.
    ROLLED for (u32 raw = needs_sums ? 0 : 1; raw <= a->tokens.has_raw_sums; ++raw) {
      weigh_batch(&lane, held, best, group, raw ? unit_scale() : own_scale,
                  (__global group_note*)(scratch + (raw ? at.raw_groups : at.groups)));
    }

    // Give the sieve its sample.
    if (needs_sample) sample_groups(&lane, held, start, (__global float*)(scratch + at.sample));
  }
}
