// Turns logits into words, which order them, and into integer weights; see `temperature_scale` in sampling.h.

#include "kernels/base/hints.cl"
#include "kernels/sample/exact_math.cl"
#include "kernels/sample/sampling.h"

// A logit's word counts the floats from +inf down to it. Both zeros have one word, and the low bits that a
// 16-bit float leaves clear stay clear. DEAD_WORD is the word of -inf, and those of NaNs are greater, so only
// a token with a smaller word can be drawn.
#define DEAD_WORD 0xFF000000u

FUNCTION u32 word_of_logit(float logit) {
  const u32 bits = float_bits(logit);
  return (i32)bits < 0 ? bits - 0x00800000 : 0x7F800000 - bits;
}

FUNCTION float logit_of_word(u32 from_top) {
  return float_with_bits(from_top > 0x7F800000 ? from_top + 0x00800000 : 0x7F800000 - from_top);
}

// `logit >= least`, also on a device that flushes denormals. `least` is not NaN.
FUNCTION bool is_at_least(float logit, float least) {
#if HAS_PTX  // There comparisons keep denormals.
  return logit >= least;
#else
  return word_of_logit(logit) <= word_of_logit(least);
#endif
}

// The largest logit weighs 2^WEIGHT_BITS in a lane's sums, and 2^GROUP_WEIGHT_BITS in a group's own.
enum { WEIGHT_BITS = 40, GROUP_WEIGHT_BITS = 24 };

// For a normal or infinite temperature.
FUNCTION temperature_scale scale_at(float temperature) {
  temperature_scale scale;
  scale.is_lifted = temperature < 0x1p-64f;
  scale.factor = exact_quotient(4 * 1.44269504f, scale.is_lifted ? temperature * 0x1p64f : temperature);
  if (float_bits(temperature) == 0x7F800000) scale.factor = 0;
  return scale;
}

// The same at temperature 1.
FUNCTION temperature_scale unit_scale() {
  const temperature_scale scale = {4 * 1.44269504f, 0};
  return scale;
}

// A scale, and the logit that the distances are from.
typedef struct {
  float factor;
  u32 is_lifted;
  u32 best;    // the largest logit's word
  float base;  // minus a quarter of that logit
} weighing;

FUNCTION weighing weighing_of(temperature_scale scale, u32 best) {
  const weighing made = {scale.factor, scale.is_lifted, best, -0.25f * logit_of_word(best)};
  return made;
}

// The usual case: the temperature is not tiny, and the largest logit is not +inf.
FUNCTION bool is_plain(weighing scale) { return !scale.is_lifted && scale.best != 0; }

// logit / 4 * 2^64. A denormal is converted through its bits, since a device may flush it.
FUNCTION float lifted_logit(float logit) {
  const u32 magnitude = float_bits(logit) & 0x7FFFFFFF;
  if (magnitude >= 0x00800000) return logit * 0x1p62f;
  return (float)magnitude * (magnitude == float_bits(logit) ? 0x1p-87f : -0x1p-87f);
}

// The distance where the scale is not plain. If the largest logit's magnitude is 1 or more, any smaller logit
// is then so many temperatures below it that it weighs nothing.
FUNCTION float careful_distance(weighing scale, float logit) {
  const float largest = logit_of_word(afresh(scale.best));
  if (word_of_logit(logit) == scale.best) return 0;
  return fabs(largest) < 1 ? lifted_logit(logit) - lifted_logit(largest) : logit_of_word(DEAD_WORD);
}

FUNCTION float plain_distance(weighing scale, float logit) { return fma(logit, 0.25f, scale.base); }

FUNCTION float distance_of(weighing scale, float logit) {
  return is_plain(scale) ? plain_distance(scale, logit) : careful_distance(scale, logit);
}

// The same for several, with one branch. The rare case rotates them through a rolled loop, which keeps its
// code short and keeps compilers from hoisting it above the branch.
FUNCTION void distances_of(weighing scale, const float* logits, float* distances, const int count) {
  UNROLL for (int j = 0; j < count; ++j) distances[j] = plain_distance(scale, logits[j]);
  if (is_plain(scale)) return;
  UNROLL for (int j = 0; j < count; ++j) distances[j] = logits[j];
  ROLLED for (int turn = 0; turn < count; ++turn) {
    const float distance = careful_distance(scale, distances[0]);
    UNROLL for (int j = 1; j < count; ++j) distances[j - 1] = distances[j];
    distances[count - 1] = distance;
  }
}

// A token at NaN or -inf weighs 0.
FUNCTION u64 weight_at(weighing scale, float distance) {
  return nearest_u64(exact_exp2(distance * scale.factor, WEIGHT_BITS));
}

FUNCTION u32 group_weight_at(weighing scale, float distance) {
  return nearest_u32(exact_exp2(distance * scale.factor, GROUP_WEIGHT_BITS));
}

FUNCTION u64 weight_of_logit(weighing scale, float logit) {
  return weight_at(scale, distance_of(scale, logit));
}
