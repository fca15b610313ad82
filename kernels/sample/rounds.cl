// The state machine of `draw_token`. A draw is a sequence of *steps*, and most steps are radix selects of
// several *rounds*. A round divides a range of items or of groups into bins, adds counts or weights to them,
// and narrows the range to the bin in which their running sum reaches a target. Between rounds, one thread
// updates the *notes* in shared memory with the functions of this file.

#pragma parameters BYTES

#include "kernels/sample/logits.cl"
#include "kernels/sample/rule.cl"

// The steps, in their order. A lane skips those that it does not need.
enum {
  STEP_RAW = 0,     // sums the lane at temperature 1
  STEP_WHOLE = 1,   // sums the lane for top-p
  STEP_BOUND = 2,   // bounds top-k by the kth of the groups' largest logits
  STEP_GATHER = 3,  // lists the tokens up to that bound, and keeps up to FEW_ITEMS in shared memory
  STEP_TOP_K = 4,   // finds the last item that top-k keeps
  STEP_TOP_P = 5,   // finds the last item that top-p keeps
  STEP_GROUP = 6,   // finds the group that holds the drawn token
  STEP_DONE = 7,
  STEP_COLLECT = 8,  // replaces the remaining steps once all that top-k can keep fits few.cl
};

typedef struct {
  lane_rule rule;

  // This round
  u64 low;  // The range is from `low` through `high`, and a bin covers 2^shift of its values.
  u64 high;
  u64 wanted;  // what is left of the step's target; 0 if that depends on this round's total
  u64 total;   // These two are written after the scan.
  u64 target;
  temperature_scale scale;
  u32 shift;
  u32 step;
  u32 inverted_least_word;  // of the items in the range, if the round reads the lane
  u32 greatest_word;

  // The bracket of items within which the cuts are sought
  u64 first;
  u64 last;
  u32 sure[2];    // the weight of the tokens before it: the low and the high half
  u32 is_listed;  // the list holds the whole bracket; otherwise rounds read the lane
  u32 chunk_shift;
  u32 listed[MAX_SIEVE_CHUNKS];

  // What is known so far
  u32 best;         // the word of the largest logit
  u32 min_p_word;   // the last word that min-p keeps
  u32 reach;        // the last word that top-k and top-p must look at
  u32 worst_group;  // the word of the least of the groups' largest logits
  u32 token;        // the drawn one, or the first of its group
  float u;          // the lane's uniform number
  u32 overflowed;   // whether the sieve's list was too small
  u32 collected;    // the items in shared memory
  u64 cut;          // the last item that is kept
  u64 whole;        // the lane's weight at the filters' temperature
  u64 raw;          // its weight at temperature 1
  u64 kept;         // the weight of the kept tokens, at the draw's temperature
} draw_notes;

// The bin in which a round's sum reached its target.
typedef struct {
  bool exists;
  u32 bin;
  u32 count;
  u64 before;
  u64 through;
} crossing;

FUNCTION u64 sure_weight(__local const draw_notes* notes) { return upsample(notes->sure[1], notes->sure[0]); }

FUNCTION void set_range(__local draw_notes* notes, u64 low, u64 high) {
  const u32 bin_bits = 31 - clz(WEIGHT_BINS_PER_THREAD * block_threads());
  notes->low = low;
  notes->high = high;
  notes->shift = max(64 - (u32)clz(high - low), bin_bits) - bin_bits;
  notes->inverted_least_word = notes->greatest_word = 0;
}

FUNCTION u32 most_few() { return min((u32)FEW_ITEMS, block_threads()); }

// Widens the bracket to every token that the filters can keep.
FUNCTION void open_bracket(__local draw_notes* notes, item_format format) {
  notes->first = token_item(format, notes->best, 0);
  notes->last = notes->cut = last_item_through(format, notes->reach);
  notes->sure[0] = notes->sure[1] = notes->is_listed = 0;
}

// Starts the first step from this one on that the lane needs.
FUNCTION void begin_step(const draw_arguments* a, __local draw_notes* notes, u32 step) {
  const lane_rule rule = notes->rule;
  const item_format format = format_of(&a->tokens);
  const bool of_whole = p_is_of_whole(&rule, a->tokens.order);
  if (step == STEP_RAW && !a->tokens.has_raw_sums) ++step;
  if (step == STEP_WHOLE && (!of_whole || rule.route == ROUTE_SIEVE)) ++step;
  if (step == STEP_BOUND && rule.route != ROUTE_GATHER) step = STEP_TOP_K;
  if (step == STEP_TOP_K && rule.k == 0) ++step;
  if (step == STEP_TOP_P && rule.p == 1) ++step;

  u64 low = 0, high = groups_in(a->tokens.length) - 1, wanted = 0;
  if (step == STEP_BOUND || step == STEP_TOP_K || step == STEP_TOP_P) {
    wanted = step != STEP_TOP_P ? rule.k
             : of_whole         ? top_p_target(rule.p, notes->whole) - sure_weight(notes)
                                : 0;
    low = notes->first;
    high = min(min(notes->last, notes->cut),
               step == STEP_BOUND ? last_item_through(format, notes->worst_group) : ~(u64)0);
  } else if (step == STEP_GROUP) {
    notes->cut = min(notes->cut, last_item_through(format, notes->min_p_word));
  }
  notes->scale = step == STEP_RAW ? scale_at(1.0f) : step < STEP_GROUP ? rule.filter_scale : rule.draw_scale;
  notes->step = step;
  notes->wanted = wanted;
  set_range(notes, low, high);
}

FUNCTION u64 target_of_round(__local const draw_notes* notes, u64 total) {
  if (notes->wanted != 0) return notes->wanted;
  if (notes->step == STEP_TOP_P) return top_p_target(notes->rule.p, total);
  return notes->step == STEP_GROUP ? exact_share(notes->u, total) + 1 : ~(u64)0;
}

// Takes a round's result, and sets up the next round.
FUNCTION void end_round(const draw_arguments* a, __local draw_notes* notes, crossing found) {
  const item_format format = format_of(&a->tokens);
  const u32 step = notes->step;
  const u64 target = notes->target;
  const bool read_lane = (step == STEP_TOP_K || step == STEP_TOP_P) && !notes->is_listed;

  u64 low = notes->low + ((u64)found.bin << notes->shift);
  u64 high = min(notes->high, low + (((u64)1 << notes->shift) - 1));
  bool is_over = !found.exists || notes->shift == 0;
  u32 next = step + 1;
  if (step == STEP_RAW) {
    notes->raw = notes->total;
  } else if (step == STEP_WHOLE) {
    notes->whole = notes->total;
  } else if (step == STEP_BOUND) {
    is_over |= found.through - target <= notes->rule.k / 4 + 2;
    if (is_over) {
      if (found.exists) notes->last = high;
      notes->step = STEP_GATHER;
      return;
    }
  } else if (step == STEP_GATHER) {
    notes->listed[0] = notes->collected;
    notes->is_listed = notes->collected <= a->list_capacity;
  } else if (step == STEP_TOP_K && found.exists && notes->rule.k + found.through - target <= most_few()) {
    notes->step = STEP_COLLECT;
    notes->collected = 0;
    set_range(notes, notes->first, high);
    return;
  } else if (step == STEP_TOP_K || step == STEP_TOP_P) {
    is_over |= step == STEP_TOP_K ? found.through == target : found.count == 1;
    if (is_over && found.exists) notes->cut = high;
    if (!found.exists && notes->last < notes->cut) {  // The cut may lie behind the bracket.
      open_bracket(notes, format);
      next = STEP_TOP_K;
    }
  } else {
    if (notes->wanted == 0) notes->kept = notes->total;
    if (is_over || a->token_bytes == 0) {
      notes->token = (u32)low * GROUP_TOKENS;
      notes->wanted = target - found.before;
      notes->step = STEP_DONE;
      return;
    }
  }

  if (is_over) {
    begin_step(a, notes, next);
    return;
  }
  if (read_lane) {  // Where all tokens tie, this skips the rounds over words.
    low = max(low, token_item(format, ~notes->inverted_least_word, 0));
    high = min(high, last_item_through(format, notes->greatest_word));
  }
  notes->wanted = target - found.before;
  set_range(notes, low, high);
}
