// Fills the bins for each round of `draw_token`; rounds.cl describes the rounds and their steps.

#pragma parameters BYTES BFLOAT

#include "kernels/sample/bins.cl"
#include "kernels/sample/few.cl"
#include "kernels/sample/walk.cl"

// Each thread's copy of what the notes say about the current round.
typedef struct {
  weight_bins bins;
  __local few_item* few;
  item_format format;
  weighing scale;
  u32 step;
  u32 shift;
  u64 low;  // the range that the bins divide: of groups in STEP_GROUP, and of items in a search for a cut
  u64 high;
  u64 wanted;
  u64 first;  // the items that take part
  u64 last;
} bin_round;

FUNCTION bin_round read_round(const draw_arguments* a, __local const draw_notes* notes, __local u8* shared) {
  bin_round now;
  now.bins = weight_bins_in(shared);
  now.few = few_items_in(shared);
  now.format = format_of(&a->tokens);
  now.scale = weighing_of(notes->scale, notes->best);
  now.step = notes->step;
  now.shift = notes->shift;
  now.low = notes->low;
  now.high = notes->high;
  now.wanted = notes->wanted;
  now.first = now.step == STEP_GROUP ? notes->first : now.low;
  now.last = now.step == STEP_GROUP ? notes->cut : now.high;
  return now;
}

// Finds the bins of a quad of items, and says whether any has one. The round's range of items is not empty.
FUNCTION bool find_bins(const bin_round* now, const u64* tokens, u32* bins) {
  const u64 span = now->last - now->first;
  if (now->step == STEP_GROUP) {
    UNROLL for (int j = 0; j < QUAD; ++j) {
      const u32 past = token_position(now->format, tokens[j]) / GROUP_TOKENS - (u32)now->low;
      bins[j] =
          tokens[j] - now->first <= span && past <= (u32)(now->high - now->low) ? past >> now->shift : NO_BIN;
    }
  } else {
    UNROLL for (int j = 0; j < QUAD; ++j) {
      bins[j] = tokens[j] - now->first <= span ? (u32)((tokens[j] - now->first) >> now->shift) : NO_BIN;
    }
  }
  return (bins[0] & bins[1] & bins[2] & bins[3]) != NO_BIN;
}

FUNCTION bool weighs_items(u32 step) { return step == STEP_TOP_P || step == STEP_GROUP; }

// Counts the items that have a bin, or collects them.
FUNCTION void count_items(const bin_round* now, __local draw_notes* notes, const u64* tokens,
                          const u32* bins) {
  if (now->step == STEP_COLLECT) {
    UNROLL for (int j = 0; j < QUAD; ++j) {
      if (bins[j] != NO_BIN) now->few[atomic_inc(&notes->collected)].token = tokens[j];
    }
  } else if (now->step != STEP_GROUP) {
    UNROLL for (int j = 0; j < QUAD; ++j) {
      if (bins[j] != NO_BIN) atomic_inc(now->bins.counts + bins[j]);
    }
  }
}

// Adds to each group's bin what the sieve summed before the bracket, which starts at the word `from`.
FUNCTION void bin_groups(const bin_round* now, __global const group_note* groups, __global const u64* sure,
                         u32 from) {
  const u32 low = (u32)now->low, high = (u32)now->high;
  ROLLED for (u32 first = low / 4 * 4 + 4 * thread_index(); first <= high; first += 4 * block_threads()) {
    u64 weights[4];
    sure_of_four_groups(groups, sure, from, first, weights);
    UNROLL for (int j = 0; j < 4; ++j) {
      if (first + j >= low && first + j <= high)
        add_weight(&now->bins, (first + j - low) >> now->shift, weights[j]);
    }
  }
}

// Puts the thread's share of the listed items into their bins.
FUNCTION void bin_list(const bin_round* now, __local draw_notes* notes, const list_share* list) {
  ROLLED for (u32 slot = list->first; slot < list->count; slot += list->step) {
    u64 held[QUAD];
    load_listed(list, slot, held);
    u32 bins[QUAD];
    if (!find_bins(now, held, bins)) continue;
    count_items(now, notes, held, bins);
    if (!weighs_items(now->step)) continue;
    float logits[QUAD], distances[QUAD];
    UNROLL for (int j = 0; j < QUAD; ++j) logits[j] = logit_of_word(token_word(now->format, held[j]));
    distances_of(now->scale, logits, distances, QUAD);
    u64 weights[QUAD];
    UNROLL for (int j = 0; j < QUAD; ++j) weights[j] = weight_at(now->scale, distances[j]);
    add_weights(&now->bins, bins, weights);
  }
}

// Atomics on one bin are serialized, and where tokens tie a whole slice may fall into one bin. So the crew
// sums the weights for its lowest bin in registers, and adds them once.
FUNCTION void weigh_quad(const bin_round* now, const float* logits, const u32* bins) {
  const u32 shared_bin = ~crew_max(~min(min(bins[0], bins[1]), min(bins[2], bins[3])));
  float distances[QUAD];
  distances_of(now->scale, logits, distances, QUAD);
  u64 sum = 0;
  UNROLL for (int j = 0; j < QUAD; ++j) {
    const u64 weight = weight_at(now->scale, distances[j]);
    if (bins[j] == shared_bin) {
      sum += weight;
    } else if (bins[j] != NO_BIN) {
      add_weight(&now->bins, bins[j], weight);
    }
  }
  sum = crew_sum_of_weights(sum);
  if (index_in_crew() == 0) add_weight(&now->bins, shared_bin, sum);
}

typedef struct {
  u32 first;
  u32 end;
} group_span;

// The groups in which the round's items can lie.
FUNCTION group_span groups_of_round(const bin_round* now, u32 groups) {
  u32 first = 0, end = groups;
  if (now->step == STEP_GROUP) {
    first = (u32)now->low;
    end = (u32)now->high + 1;
  } else if (token_word(now->format, now->low) == token_word(now->format, now->high)) {
    first = token_position(now->format, now->low) / GROUP_TOKENS;
    end = min(end, token_position(now->format, now->high) / GROUP_TOKENS + 1);
  }
  const group_span span = {first, end};
  return span;
}

// Puts the round's items into their bins from the lane itself, and notes the range of their words. It reads
// one of `parts` parts, which take the groups in turns.
FUNCTION void bin_lane(const bin_round* now, __local draw_notes* notes, const logit_lane* lane,
                       __global const group_note* groups, u32 part, u32 parts) {
  const group_span span = groups_of_round(now, groups_in(lane->length));
  group_walk walk =
      start_walk(groups, now->format, now->last, span.first + part * block_crews() + crew_index(),
                 parts * block_crews(), span.end);
  u32 least = ~0u, greatest = 0;
  for (quad_batch batch; fetch_batch(&walk, lane, &batch);) {
    ROLLED for (; batch.slice[0] != BEYOND_LANES; shift_batch(&batch)) {
      float logits[QUAD];
      u64 tokens[QUAD];
      u32 bins[QUAD];
      widen_quad(batch.quad[0], logits);
      UNROLL for (int j = 0; j < QUAD; ++j) {
        tokens[j] =
            token_item(now->format, word_of_logit(logits[j]), batch.slice[0] + index_in_crew() * QUAD + j);
      }
      if (crew_ballot(find_bins(now, tokens, bins)) == 0) continue;
      UNROLL for (int j = 0; j < QUAD; ++j) {
        if (bins[j] == NO_BIN) continue;
        least = min(least, word_of_logit(logits[j]));
        greatest = max(greatest, word_of_logit(logits[j]));
      }
      count_items(now, notes, tokens, bins);
      if (weighs_items(now->step)) weigh_quad(now, logits, bins);
    }
  }
  const u32 inverted_least = crew_max(~least);
  greatest = crew_max(greatest);
  if (index_in_crew() == 0) {
    atomic_max(&notes->extremes[0], inverted_least);
    atomic_max(&notes->extremes[1], greatest);
  }
}
