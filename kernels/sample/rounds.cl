// The state machine with which `draw_token` finds a cut among many tokens, and then the drawn token's group.
// Each *step* is a radix select of one or more *rounds*. A round divides a range of items or of groups into
// bins, adds counts or weights to them, and narrows the range to the bin in which their running sum reaches a
// target. Between rounds, one thread updates the *notes* in shared memory with the functions of this file.
// The other phases of `draw_token` keep their state in the notes too.

#pragma parameters BYTES BFLOAT

#include "kernels/sample/bins.cl"
#include "kernels/sample/logits.cl"
#include "kernels/sample/rule.cl"

#pragma instantiate "kernels/sample/crossing.cl" as u64 with NUMBER = u64

// The steps, in their order. A lane skips those that it does not need.
enum {
  STEP_TOP_K = 0,  // finds the last item that top-k keeps
  STEP_TOP_P = 1,  // finds the last item that top-p keeps
  STEP_GROUP = 2,  // finds the group that holds the drawn token
  STEP_DONE = 3,
  STEP_COLLECT = 4,  // replaces the remaining steps once all that top-k can keep fits few.cl
};

typedef struct {
  lane_rule rule;

  // This round
  u64 low;  // The range is from `low` through `high`, and a bin covers 2^shift of its values.
  u64 high;
  u64 wanted;  // what is left of the step's target; 0 if that depends on this round's total
  temperature_scale scale;
  u32 shift;
  u32 step;
  u32 is_over;      // whether it is the last, in a search that has no steps
  u32 extremes[2];  // If the round reads the lane: its items' least word, inverted, and their greatest.

  // The bracket of items within which the cuts are sought
  u64 first;
  u64 last;
  u32 sure[2];  // the weight of the tokens before it: the low and the high half
  u32 counted;  // how many they are, if top-k needs to know
  u32 from;     // the first and the last word, as the sieve reported them
  u32 to;
  u32 is_listed;  // the list holds the whole bracket; otherwise rounds read the lane
  u32 chunk_shift;
  u32 listed[MAX_SIEVE_CHUNKS];

  // What is known so far
  u32 best;           // the word of the largest logit
  u32 min_p_word;     // the last word that min-p keeps
  u32 reach;          // the last word that top-k and top-p must look at
  u32 token;          // the drawn one, or the first of its group
  float u;            // the lane's uniform number
  u32 overflowed;     // whether the sieve's list was too small
  u32 collected;      // the items in shared memory
  u32 few_weight[2];  // of the kept ones among those, in halves
  u32 chosen;         // how many groups ROUTE_GATHER reads
  u32 ticket;         // of partners.cl
  u64 cut;            // the last item that is kept
  u32 whole[2];       // the lane's weight at the filters' temperature, in halves
  u32 raw[2];         // its weight at temperature 1
  u64 kept;           // the weight of the kept tokens, at the draw's temperature
  u64 totals[WARP];   // of crossing.cl
} draw_notes;

// A round's sums, and the bin in which they reached its target.
typedef struct {
  u64 total;
  u64 target;
  bool exists;
  u32 bin;
  u32 count;
  u64 before;
  u64 through;
} round_result;

// A thread's share of the list: the quads from slot `first` on, `step` apart, in one chunk's part.
typedef struct {
  __global const u64* items;
  u32 first;
  u32 step;
  u32 count;
} list_share;

// Each chunk's part of the list has an equal share of the threads.
FUNCTION u32 chunk_of_thread(u32 chunk_shift) {
  return thread_index() >> (31 - clz(block_threads()) - chunk_shift);
}

FUNCTION list_share share_of_list(const draw_arguments* a, __global const u8* scratch, u32 chunk_shift,
                                  u32 count) {
  list_share share;
  share.items = (__global const u64*)(scratch + a->at.list) +
                chunk_of_thread(chunk_shift) * (a->list_capacity >> chunk_shift);
  share.step = QUAD * block_threads() >> chunk_shift;
  share.first = QUAD * thread_index() & (share.step - 1);
  share.count = count;
  return share;
}

// Loads the quad of items that starts at this slot.
FUNCTION void load_listed(const list_share* share, u32 slot, u64* items) {
  UNROLL for (int j = 0; j < QUAD; ++j) items[j] = NO_ITEM;
  if (slot >= share->count) return;
  UNROLL for (int j = 0; j < QUAD; j += 2) {
    const pack two = load_pack((__global const u8*)(share->items + slot + j), 16);
    items[j] = upsample(two.limb[1], two.limb[0]);
    items[j + 1] = upsample(two.limb[3], two.limb[2]);
  }
}

FUNCTION __global const group_note* surveyed_groups(const draw_arguments* a, __global const u8* scratch) {
  return (__global const group_note*)(scratch + a->at.groups);
}

// The least shift with which the bins cover a range.
FUNCTION u32 shift_of_range(u64 low, u64 high) {
  const u32 bin_bits = 31 - clz(WEIGHT_BINS_PER_THREAD * block_threads());
  return max(64 - (u32)clz(high - low), bin_bits) - bin_bits;
}

FUNCTION void set_range(__local draw_notes* notes, u64 low, u64 high) {
  notes->low = low;
  notes->high = high;
  notes->shift = shift_of_range(low, high);
  notes->extremes[0] = notes->extremes[1] = 0;
}

// These two end a round of a search that has no steps, by noting its next range and target. The thread's own
// `bin` holds the target, or else no bin does. PoCL copies all the code after a loop with barriers and two
// exits, so such a search loops until `is_over` alone.
FUNCTION void note_bin(__local draw_notes* notes, u64 low, u64 high, u32 shift, u32 bin, u64 wanted) {
  low += (u64)(WEIGHT_BINS_PER_THREAD * thread_index() + bin) << shift;
  notes->low = low;
  notes->high = min(high, low + (((u64)1 << shift) - 1));
  notes->wanted = wanted;
}

FUNCTION void note_no_bin(__local draw_notes* notes, u64 low, u64 high, u64 wanted) {
  notes->low = low;
  notes->high = high;
  notes->wanted = wanted;
  notes->is_over = true;
}

FUNCTION u32 most_few() { return min((u32)FEW_ITEMS, block_threads()); }

// Widens the bracket to every token that the filters can keep.
FUNCTION void open_bracket(__local draw_notes* notes, item_format format) {
  notes->first = token_item(format, notes->best, 0);
  notes->last = notes->cut = last_item_through(format, notes->reach);
  notes->sure[0] = notes->sure[1] = notes->counted = notes->is_listed = 0;
}

// Starts the first step from this one on that the lane needs.
FUNCTION void begin_step(const draw_arguments* a, __local draw_notes* notes, u32 step) {
  const lane_rule rule = notes->rule;
  const item_format format = format_of(&a->tokens);
  const bool of_whole = p_is_of_whole(&rule, a->tokens.order);
  if (step == STEP_TOP_K && rule.k == 0) ++step;
  if (step == STEP_TOP_P && rule.p == 1) ++step;

  u64 low = 0, high = groups_in(a->tokens.length) - 1, wanted = 0;
  if (step == STEP_TOP_K || step == STEP_TOP_P) {
    wanted = step == STEP_TOP_K ? rule.k - notes->counted
             : of_whole         ? top_p_target(rule.p, of_halves(notes->whole)) - of_halves(notes->sure)
                                : 0;
    low = notes->first;
    high = min(notes->last, notes->cut);
  } else if (step == STEP_GROUP) {
    notes->cut = min(notes->cut, last_item_through(format, notes->min_p_word));
  }
  notes->scale = step < STEP_GROUP ? rule.filter_scale : rule.draw_scale;
  notes->step = step;
  notes->wanted = wanted;
  set_range(notes, low, high);
}

// The target of a step's first round, where that depends on its total.
FUNCTION u64 share_of_total(__local const draw_notes* notes, u32 step, u64 total) {
  return step == STEP_TOP_P ? top_p_target(notes->rule.p, total) : exact_share(notes->u, total) + 1;
}

// Takes a round's result, and sets up the next round.
FUNCTION void end_round(const draw_arguments* a, __local draw_notes* notes, round_result found) {
  const item_format format = format_of(&a->tokens);
  const u32 step = notes->step;
  const u64 target = found.target;
  const bool read_lane = (step == STEP_TOP_K || step == STEP_TOP_P) && !notes->is_listed;

  u64 low = notes->low + ((u64)found.bin << notes->shift);
  u64 high = min(notes->high, low + (((u64)1 << notes->shift) - 1));
  bool is_over = !found.exists || notes->shift == 0;
  u32 next = step + 1;
  if (step == STEP_TOP_K && found.exists && notes->rule.k + found.through - target <= most_few()) {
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
    if (notes->wanted == 0) notes->kept = found.total;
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
    low = max(low, token_item(format, ~notes->extremes[0], 0));
    high = min(high, last_item_through(format, notes->extremes[1]));
  }
  notes->wanted = target - found.before;
  set_range(notes, low, high);
}
