// Fills the bins for each round of `draw_token`; rounds.cl describes the rounds and their steps.

#pragma parameters BYTES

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
  now.first = now.step == STEP_GROUP ? notes->first : now.low;
  now.last = now.step == STEP_GROUP ? notes->cut : now.step == STEP_GATHER ? notes->last : now.high;
  return now;
}

FUNCTION bool only_counts(u32 step) { return step == STEP_BOUND || step == STEP_TOP_K; }

// No bin has this bit.
enum { NO_BIN = 1 << 30 };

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

// Counts each group as one item: its largest logit at its last position, which ranks no higher than the true
// item.
FUNCTION void bin_largest_logits(const bin_round* now, __global const u32* words, u32 groups) {
  ROLLED for (u32 first = 4 * thread_index(); first < groups; first += 4 * block_threads()) {
    const pack four = of_four_groups(words, first);
    UNROLL for (int j = 0; j < 4; ++j) {
      const u64 token = token_item(now->format, four.limb[j], (first + j + 1) * GROUP_TOKENS - 1);
      if (token >= now->low && token <= now->high) {
        atomic_inc(now->bins.counts + (u32)((token - now->low) >> now->shift));
      }
    }
  }
}

// Adds each group's weight to its bin. The weight comes from the survey's `sums`, or if those are null, from
// what the sieve summed before the bracket.
FUNCTION void bin_groups(const bin_round* now, __global const u32* words, __global const u32* sums,
                         __global const u64* sure) {
  const u32 low = (u32)now->low, high = (u32)now->high;
  ROLLED for (u32 first = low / 4 * 4 + 4 * thread_index(); first <= high; first += 4 * block_threads()) {
    u64 weights[4];
    if (sums) {
      weigh_four_groups(now->scale, words, sums, first, weights);
    } else {
      const pack four = of_four_groups(words, first);
      UNROLL for (int j = 0; j < 4; ++j) {
        weights[j] = token_item(now->format, four.limb[j], 0) < now->first ? sure[first + j] : 0;
      }
    }
    UNROLL for (int j = 0; j < 4; ++j) {
      if (first + j >= low && first + j <= high)
        add_weight(&now->bins, (first + j - low) >> now->shift, weights[j]);
    }
  }
}

// Puts the listed items into their bins. Each chunk's part of the list has an equal share of the threads.
FUNCTION void bin_list(const bin_round* now, __local draw_notes* notes, __global const u64* list,
                       u32 capacity) {
  const u32 share_shift = 31 - clz(block_threads()) - notes->chunk_shift, share = 1u << share_shift;
  const u32 chunk = thread_index() >> share_shift, count = notes->listed[chunk];
  list += chunk * (capacity >> notes->chunk_shift);
  ROLLED for (u32 slot = thread_index() & (share - 1); slot < count; slot += QUAD * share) {
    u64 held[QUAD];
    UNROLL for (int i = 0; i < QUAD; ++i) held[i] =
        slot + i * share < count ? list[slot + i * share] : ~(u64)0;
    u32 bins[QUAD];
    if (!find_bins(now, held, bins)) continue;
    count_items(now, notes, held, bins);
    if (!weighs_items(now->step)) continue;
    float logits[QUAD], distances[QUAD];
    UNROLL for (int j = 0; j < QUAD; ++j) logits[j] = logit_of_word(token_word(now->format, held[j]));
    distances_of(now->scale, logits, distances, QUAD);
    UNROLL for (int j = 0; j < QUAD; ++j) {
      const u64 weight = weight_at(now->scale, distances[j]);
      if (bins[j] != NO_BIN) add_weight(&now->bins, bins[j], weight);
    }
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

// The groups in which the round's items can lie.
FUNCTION group_walk walk_of_round(const bin_round* now, __global const u32* words, u32 groups) {
  u32 first = 0, end = groups;
  if (now->step == STEP_GROUP) {
    first = (u32)now->low;
    end = (u32)now->high + 1;
  } else if (token_word(now->format, now->low) == token_word(now->format, now->high)) {
    first = token_position(now->format, now->low) / GROUP_TOKENS;
    end = min(end, token_position(now->format, now->high) / GROUP_TOKENS + 1);
  }
  return start_walk(words, now->format, now->last, first + crew_index(), block_crews(), end);
}

// Puts the round's items into their bins from the lane itself, and notes the range of their words.
FUNCTION void bin_lane(const bin_round* now, __local draw_notes* notes, const logit_lane* lane,
                       __global const u32* words) {
  group_walk walk = walk_of_round(now, words, groups_in(lane->length));
  u32 least = ~0u, greatest = 0;
  for (quad_batch batch; fetch_batch(&walk, lane, &batch);) {
    ROLLED for (; batch.slice[0] != END_OF_WALK; shift_batch(&batch)) {
      float logits[QUAD];
      u64 tokens[QUAD];
      u32 bins[QUAD];
      widen_quad(lane, batch.quad[0], logits);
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
    atomic_max(&notes->inverted_least_word, inverted_least);
    atomic_max(&notes->greatest_word, greatest);
  }
}

// Lists the items through the round's last, and perhaps some that tie with it. They are few, so a thread
// marks them in a mask and loads them again, as registers cannot be indexed.
FUNCTION void gather_items(const bin_round* now, __local draw_notes* notes, const logit_lane* lane,
                           __global const u32* words, __global u64* list, u32 capacity) {
  group_walk walk =
      start_walk(words, now->format, now->last, crew_index(), block_crews(), groups_in(lane->length));
  const float least = logit_of_word(token_word(now->format, now->last));
  for (quad_batch batch; fetch_batch(&walk, lane, &batch);) {
    u32 chosen = 0;
    UNROLL for (int i = 0; i < BATCH_QUADS; ++i) {
      float logits[QUAD];
      widen_quad(lane, batch.quad[i], logits);
      UNROLL for (int j = 0; j < QUAD; ++j) {
        if (is_at_least(logits[j], least)) chosen |= 1u << (i * QUAD + j);
      }
    }
    ROLLED while (chosen != 0) {
      const u32 bit = take_highest_bit(&chosen);
      u32 slice = batch.slice[0];
      UNROLL for (int i = 1; i < BATCH_QUADS; ++i) slice = bit >= i * QUAD ? batch.slice[i] : slice;
      const u32 position = slice + index_in_crew() * QUAD + bit % QUAD;
      const u64 token = token_item(now->format, word_of_logit(logit_in(lane, position)), position);
      const u32 slot = atomic_inc(&notes->collected);
      if (slot < capacity) list[slot] = token;
      if (slot < FEW_ITEMS) now->few[slot].token = token;
    }
  }
}
