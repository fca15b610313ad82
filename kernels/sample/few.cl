// Filters and draws among at most FEW_ITEMS items in shared memory, which include all that top-k keeps. A
// team takes one item and compares it with every other, which is quicker than the rounds of rounds.cl.

#pragma parameters BYTES BFLOAT

#include "kernels/sample/bins.cl"
#include "kernels/sample/rounds.cl"

typedef struct ALIGNED(16) {
  u64 token;  // first the item, and then its position
  u64 weight;
} few_item;

// This is added to each weight that ranks the items, so that one sum also counts them.
#define FEW_RANK_UNIT ((u64)1 << 56)

FUNCTION __local few_item* few_items_in(__local u8* shared) {
  return (__local few_item*)(shared + SAMPLING_NOTES_BYTES);
}

// A team has 2^shift threads, and more than one only where they can shuffle.
FUNCTION u32 few_team_shift() { return HAS_SUBGROUPS && block_threads() >= 4 * FEW_ITEMS ? 2 : 0; }
FUNCTION u32 few_slot() { return thread_index() >> few_team_shift(); }
FUNCTION bool crew_has_few(u32 count) { return crew_index() * CREW >> few_team_shift() < count; }

// Whether this thread is the first of a team that has an item.
FUNCTION bool owns_few(u32 count) {
  return few_slot() < count && few_slot() << few_team_shift() == thread_index();
}

// The sum of the weights of the items that come before the team's own. A whole crew calls this.
FUNCTION u64 sum_few(__local const few_item* few, u32 count, u64 own) {
  // An odd length puts the parts of a team's threads into different banks.
  const u32 part = (count + (1u << few_team_shift()) - 1) >> few_team_shift() | 1;
  const u32 first = (thread_index() - (few_slot() << few_team_shift())) * part;
  u64 sum = 0;
  const u32 end = min(first + part, count);
  ROLLED for (u32 i = first; i < end; i += QUAD) {
    UNROLL for (int j = 0; j < QUAD; ++j) {
      const few_item other = few[i + j];
      if (i + j < end && other.token < own) sum += other.weight;
    }
  }
#if HAS_SUBGROUPS
  if (few_team_shift() != 0) sum = shuffled_sum_u64(sum, 4);
#endif
  return sum;
}

// A team's item, with its weights for the filters and for the draw.
typedef struct {
  u64 token;
  u64 filtered;
  u64 drawn;
} few_weights;

// Gives each item in shared memory the weight that ranks it. It is a barrier.
FUNCTION few_weights weigh_few(item_format format, __local const draw_notes* notes, __local few_item* few,
                               u32 count) {
  few_weights own = {0, 0, 0};
  if (few_slot() < count) {
    own.token = few[few_slot()].token;
    const float logit = logit_of_word(token_word(format, own.token));
    own.drawn = own.filtered = weight_of_logit(weighing_of(notes->rule.filter_scale, notes->best), logit);
    if (notes->rule.temperature != notes->rule.filter_temperature)
      own.drawn = weight_of_logit(weighing_of(notes->rule.draw_scale, notes->best), logit);
    if (owns_few(count)) few[few_slot()].weight = own.filtered + FEW_RANK_UNIT;
  }
  block_barrier();
  return own;
}

// Leaves the cut, the kept weight and the token in the notes. It is a barrier, and with a `count` of 0 it
// does nothing else.
FUNCTION void draw_among_few(const draw_arguments* a, __local draw_notes* notes, __local few_item* few,
                             u32 count) {
  const item_format format = format_of(&a->tokens);
  const lane_rule rule = notes->rule;
  const bool is_busy = crew_has_few(count), is_mine = owns_few(count);

  // Rank the items, and find the weight that top-p must reach.
  const few_weights own = weigh_few(format, notes, few, count);
  const u64 ranked = is_busy ? sum_few(few, count, own.token) : 0;
  const u32 rank = (u32)(ranked / FEW_RANK_UNIT);
  const u64 before = ranked % FEW_RANK_UNIT, through = before + own.filtered;
  const bool is_kth = is_mine && rank + 1 == min(rule.k, count);
  if (is_kth) {
    const u64 total = p_is_of_whole(&rule, a->tokens.order) ? of_halves(notes->whole) : through;
    notes->wanted = rule.p < 1 ? top_p_target(rule.p, total) : ~(u64)0;
  }
  block_barrier();

  // Apply the filters.
  const u32 position = token_position(format, own.token);
  u64 weight = 0;
  if (is_busy) {
    const u64 min_p_cut = last_item_through(format, notes->min_p_word);
    const bool passes = is_mine && rank < rule.k && before < notes->wanted;
    if (passes && (is_kth || through >= notes->wanted)) notes->cut = min(own.token, min_p_cut);
    if (passes && own.token <= min_p_cut) weight = own.drawn;
    if (is_mine) {
      few[few_slot()].token = position;
      few[few_slot()].weight = weight;
    }
    add_from_crew(notes->few_weight, weight);
  }
  block_barrier();

  // Draw in the order of the positions.
  if (is_busy) {
    const u64 kept = of_halves(notes->few_weight), drawn = exact_share(notes->u, kept);
    const u64 earlier = sum_few(few, count, position);
    if (earlier <= drawn && drawn < earlier + weight) {
      notes->token = position;
      notes->kept = kept;
    }
  }
  block_barrier();
}
