// Estimates between which two words a filter will cut, from a histogram of a sample of the lane's logits. Bin
// 0 starts at the largest logit, and an *octave* is a halving of the weight. A wrong estimate costs time and
// changes no result, so the device's own arithmetic will do here.

#include "kernels/base/packs.cl"
#include "kernels/sample/rule.cl"

#pragma instantiate "kernels/block/scan.cl" as float with NUMBER = float

typedef struct {
  weighing scale;
  float temperature;
  float bins_per_octave;
  float octaves_per_bin;
  float stands_for;  // how many tokens of the lane each sampled one represents
  float deviations;
} sample_bins;

// The quads of the sample that a block reads, `step` apart, and those that a thread has loaded ahead.
typedef struct {
  __global const u8* sample;
  u32 quads;
  u32 step;
  pack ahead[BATCH_QUADS];
} sample_reader;

// Quads beyond the sample's end read as NaN.
FUNCTION void read_ahead(sample_reader* reader, u32 first) {
  const pack nans = {{~0u, ~0u, ~0u, ~0u}};
  UNROLL for (int i = 0; i < BATCH_QUADS; ++i) {
    const u32 quad = first + i * reader->step * block_threads();
    reader->ahead[i] = nans;
    if (quad < reader->quads) reader->ahead[i] = load_pack(reader->sample + 16 * quad, 16);
  }
}

// The reader has read ahead from the thread's first quad.
FUNCTION void count_sample(const sample_bins* bins, sample_reader* reader, __local u32* counts) {
  const float factor = -bins->scale.factor * bins->bins_per_octave;
  const float end = (float)(WEIGHT_BINS_PER_THREAD * block_threads());
  const u32 stride = reader->step * block_threads();
  ROLLED for (u32 first = reader->step * thread_index(); first < reader->quads;
              first += BATCH_QUADS * stride) {
    pack held[BATCH_QUADS];
    UNROLL for (int i = 0; i < BATCH_QUADS; ++i) held[i] = reader->ahead[i];
    read_ahead(reader, first + BATCH_QUADS * stride);
    UNROLL for (int i = 0; i < BATCH_QUADS; ++i) {
      if (first + i * stride >= reader->quads) break;
      UNROLL for (int j = 0; j < QUAD; ++j) {
        const float bin = plain_distance(bins->scale, float_with_bits(held[i].limb[j])) * factor;
        if (bin < end) atomic_inc(&counts[(u32)fmax(bin, 0.0f)]);
      }
    }
  }
}

FUNCTION u32 word_at_edge(const sample_bins* bins, float edge) {
  const float drop = edge * bins->octaves_per_bin * 0.693147181f * bins->temperature;
  return edge <= 0 ? bins->scale.best : word_of_logit(logit_of_word(bins->scale.best) - drop);
}

FUNCTION float weight_at_edge(const sample_bins* bins, float edge) {
  return exact_exp2(-edge * bins->octaves_per_bin, 0);
}

// The edges that a thread finds to lie before the cut and behind it. Edge i is where bin i starts.
typedef struct {
  u32 before;
  u32 behind;  // ~0 if there is none
} cut_edges;

// Finds the edges around the cut of top-k if k is not 0, and otherwise around that of top-p, which drops the
// weight `tail` of the lane's `whole`. Top-p is estimated from that end because a sample can miss the few
// heavy tokens, but measures the many light ones well. It is a barrier.
FUNCTION cut_edges find_edges(const sample_bins* bins, u32 k, float tail, float whole,
                              __local const u32* counts, __local u32* exchange) {
  // Top-k sums the bins from the first, and top-p from the last.
  const u32 last_bin = WEIGHT_BINS_PER_THREAD * block_threads() - 1;
#if defined(FOR_GPU) && !FOR_GPU
  // Unless this is volatile, Intel's CPU runtime computes `each` from a stale value, and a lane's blocks then
  // disagree on the bracket.
  const volatile u32 pinned = WEIGHT_BINS_PER_THREAD * thread_index();
  const u32 first = pinned;
#else
  const u32 first = WEIGHT_BINS_PER_THREAD * thread_index();
#endif
  const float growth = k != 0 ? 1.0f : weight_at_edge(bins, -1.0f);
  float each = bins->stands_for * (k != 0 ? 1.0f : weight_at_edge(bins, (float)(last_bin - first) + 0.5f));
  float amounts[WEIGHT_BINS_PER_THREAD], sum = 0;
  UNROLL for (int j = 0; j < WEIGHT_BINS_PER_THREAD; ++j) {
    amounts[j] = (float)counts[k != 0 ? first + j : last_bin - first - j] * each;
    sum += amounts[j];
    each *= growth;
  }
  sum = block_exclusive_sum_float(sum, exchange);

  // No token of the sample has added more than `each` so far, so Bernstein's inequality bounds the error.
  const float amount = k != 0 ? (float)k : tail;
  const float margin = bins->deviations * sqrt(amount * each) + (k != 0 ? 0.0f : 5e-7f * whole);
  const float over = amount + margin + bins->deviations * bins->deviations * 0.34f * each,
              under = amount - margin;
  cut_edges found = {0, ~0u};
  UNROLL for (int j = 0; j < WEIGHT_BINS_PER_THREAD; ++j) {
    sum += amounts[j];
    const u32 edge = k != 0 ? first + j + 1 : last_bin - first - j;
    if (k != 0 ? sum > over : sum < under) found.behind = min(found.behind, edge);
    if (k != 0 ? sum < under : sum > over) found.before = max(found.before, edge);
  }
  return found;
}
