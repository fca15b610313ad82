// Filters and draws among at most FEW_ITEMS items in shared memory, which include all that top-k keeps. A
// thread takes one item and compares it with every other, which is quicker than the rounds of rounds.cl.

#pragma parameters BYTES

#include "kernels/sample/rounds.cl"

typedef struct ALIGNED(16) {
  u64 token;  // first the item, and then its position
  u64 weight;
} few_item;

FUNCTION __local few_item* few_items_in(__local u8* shared) {
  return (__local few_item*)(shared + SAMPLING_NOTES_BYTES);
}

// How many items come before a given one, their weight, and the weight of all items.
typedef struct {
  u32 rank;
  u64 before;
  u64 total;
} few_sums;

FUNCTION few_sums sum_few(__local const few_item* few, u32 count, u64 own) {
  few_sums sums = {0, 0, 0};
  for (u32 i = 0; i < count; ++i) {
    const few_item other = few[i];
    sums.total += other.weight;
    if (other.token < own) {
      ++sums.rank;
      sums.before += other.weight;
    }
  }
  return sums;
}

// Leaves the cut, the kept weight and the token in the notes. It is a barrier, and with a `count` of 0 it
// does nothing else.
FUNCTION void draw_among_few(const draw_arguments* a, __local draw_notes* notes, __local few_item* few,
                             u32 count) {
  const item_format format = format_of(&a->tokens);
  const lane_rule rule = notes->rule;
  const bool is_mine = thread_index() < count;
  __local few_item* mine = few + (is_mine ? thread_index() : 0);
  const u64 token = is_mine ? mine->token : 0;
  const float logit = logit_of_word(token_word(format, token));

  // Rank the items, and find the weight that top-k keeps.
  const u64 filter_weight = weight_of_logit(weighing_of(rule.filter_scale, notes->best), logit);
  const u64 draw_weight = weight_of_logit(weighing_of(rule.draw_scale, notes->best), logit);
  if (is_mine) mine->weight = filter_weight;
  block_barrier();
  const few_sums ranked = sum_few(few, is_mine ? count : 0, token);
  const u64 through = ranked.before + filter_weight;
  const bool is_kth = is_mine && ranked.rank + 1 == min(rule.k, count);
  if (is_kth) notes->total = p_is_of_whole(&rule, a->tokens.order) ? notes->whole : through;
  block_barrier();

  // Apply the filters.
  const u64 target = rule.p < 1 ? top_p_target(rule.p, notes->total) : ~(u64)0;
  const u64 min_p_cut = last_item_through(format, notes->min_p_word);
  const bool passes = is_mine && ranked.rank < rule.k && ranked.before < target;
  if (passes && (is_kth || through >= target)) notes->cut = min(token, min_p_cut);
  const u64 weight = passes && token <= min_p_cut ? draw_weight : 0;
  const u32 position = token_position(format, token);
  if (is_mine) {
    mine->token = position;
    mine->weight = weight;
  }
  block_barrier();

  // Draw in the order of the positions.
  const few_sums placed = sum_few(few, weight != 0 ? count : 0, position);
  const u64 drawn = exact_share(notes->u, placed.total);
  if (weight != 0 && placed.before <= drawn && drawn < placed.before + weight) {
    notes->token = position;
    notes->kept = placed.total;
  }
  block_barrier();
}
