// What the sieve and the draw both work out from a lane's options and the survey: the groups' weights, and
// how far down the filters reach.

#include "kernels/base/packs.cl"
#include "kernels/sample/crew.cl"
#include "kernels/sample/weights.cl"

#pragma instantiate "kernels/block/word_range.cl" as groups with KEY_BYTES = 4

FUNCTION bool has_min_p(const lane_rule* rule) { return float_bits(rule->min_p) != 0; }

// Whether top-p takes its share of the whole lane's weight, and not of what an earlier filter kept.
FUNCTION bool p_is_of_whole(const lane_rule* rule, u32 order) {
  const bool follows_filter = rule->k != 0 || (order == FILTERS_MIN_P_FIRST && has_min_p(rule));
  return rule->p < 1 && (order == FILTERS_JOINT || !follows_filter);
}

// Whether the sieve can sum all that a lane keeps, so that no cut is left to find.
FUNCTION bool sieve_sums_all(const lane_rule* rule, u32 best) {
  return rule->k == 0 && rule->p == 1 && is_plain(weighing_of(rule->draw_scale, best));
}

typedef struct {
  u32 words[4];
  u32 sums[4];
} four_groups;

// The notes of four groups, from a multiple of four on.
FUNCTION four_groups load_four_groups(__global const group_note* groups, u32 first) {
  four_groups four;
  UNROLL for (int i = 0; i < 2; ++i) {
    const pack two = load_pack((__global const u8*)(groups + first) + 16 * i, 16);
    UNROLL for (int j = 0; j < 2; ++j) {
      four.words[2 * i + j] = two.limb[2 * j];
      four.sums[2 * i + j] = two.limb[2 * j + 1];
    }
  }
  return four;
}

// The survey weighs each group against its own largest logit. This rescales four such sums to the largest
// logit of the lane.
FUNCTION void weigh_four_groups(weighing scale, __global const group_note* groups, u32 first, u64* weights) {
  const four_groups four = load_four_groups(groups, first);
  float largest[4], distances[4];
  UNROLL for (int j = 0; j < 4; ++j) largest[j] = logit_of_word(four.words[j]);
  distances_of(scale, largest, distances, 4);
  UNROLL for (int j = 0; j < 4; ++j) {
    weights[j] =
        mul_hi(weight_at(scale, distances[j]) << (32 - GROUP_WEIGHT_BITS), upsample(four.sums[j], 0u));
  }
}

// This thread's share of the sum of all groups' weights.
FUNCTION u64 weigh_own_groups(weighing scale, __global const group_note* groups, u32 count) {
  u64 sum = 0;
  ROLLED for (u32 first = 4 * thread_index(); first < count; first += 4 * block_threads()) {
    u64 weights[4];
    weigh_four_groups(scale, groups, first, weights);
    sum += weights[0] + weights[1] + weights[2] + weights[3];
  }
  return sum;
}

// What the sieve summed of four groups, before a bracket that starts at the word `from`.
FUNCTION void sure_of_four_groups(__global const group_note* groups, __global const u64* sure, u32 from,
                                  u32 first, u64* weights) {
  const four_groups four = load_four_groups(groups, first);
  UNROLL for (int j = 0; j < 4; ++j) weights[j] = four.words[j] < from ? sure[first + j] : 0;
}

// The range of the words of the largest logits of this thread's groups, without those that hold only NaN and
// -inf.
FUNCTION word_range_groups range_of_own_groups(__global const group_note* groups, u32 count) {
  word_range_groups mine = {DEAD_WORD, 0};
  ROLLED for (u32 first = 4 * thread_index(); first < count; first += 4 * block_threads()) {
    const four_groups four = load_four_groups(groups, first);
    UNROLL for (int j = 0; j < 4; ++j) {
      mine.low = min(mine.low, four.words[j]);
      if (four.words[j] != DEAD_WORD) mine.high = max(mine.high, four.words[j]);
    }
  }
  return mine;
}

FUNCTION bool passes_min_p(weighing scale, float least_exponent, u64 probe) {
  return probe < DEAD_WORD && distance_of(scale, logit_of_word((u32)probe)) * scale.factor >= least_exponent;
}

// The last word that min-p keeps. A weight never rises with the word, so a crew can search for it.
FUNCTION u32 min_p_limit(const lane_rule* rule, u32 best) {
  if (!has_min_p(rule)) return DEAD_WORD - 1;
  const weighing scale = weighing_of(rule->filter_scale, best);
  // A device may flush a denormal exponent, which must not matter where min-p is 1.
  const float least = fmin(exact_log2_of_float(rule->min_p), -0x1p-30f);

  // It is nearly always among the neighbours of this guess.
  if (CREW > 1) {
    const u32 guess = word_of_logit(fma(least * 0.693147181f, rule->filter_temperature, logit_of_word(best)));
    const u32 first = max(guess, best + CREW / 2) - CREW / 2;
    const u32 passing = crew_sum(passes_min_p(scale, least, (u64)first + index_in_crew()));
    if (passing != 0 && passing != CREW) return first + passing - 1;
  }
  const int digit_bits = CREW == 1 ? 1 : 5;
  u32 limit = best;
  ROLLED for (int shift = 31 / digit_bits * digit_bits; shift >= 0; shift -= digit_bits) {
    limit += crew_sum(passes_min_p(scale, least, limit + ((u64)(index_in_crew() + 1) << shift))) << shift;
  }
  return limit;
}

// The last word that top-k and top-p must look at. Tokens 128 temperatures below the largest logit have no
// probability that a float can show. Tokens that min-p drops must be looked at only if min-p comes after both
// top-k and top-p, since they then count in the weight of which top-p takes its share.
FUNCTION u32 reach_of_filters(const lane_rule* rule, u32 order, u32 best, u32 min_p_word) {
  const float floor_logit =
      fma(fmax(rule->temperature, rule->filter_temperature), -128.0f, logit_of_word(best));
  const u32 visible = best == 0 ? 0 : max(best, min(word_of_logit(floor_logit), DEAD_WORD - 1));
  const bool min_p_waits =
      rule->k != 0 && rule->p < 1 && (order == FILTERS_STANDARD || order == FILTERS_TEMPERATURE_LAST);
  return min_p_waits ? visible : min(visible, min_p_word);
}

// The weight that top-p must reach. It is at least 1, so that the first token stays.
FUNCTION u64 top_p_target(float p, u64 total) { return max(exact_share(p, total), (u64)1); }
