// Top-p of a whole lane's weight, where the sieve has listed the tokens around the cut. One pass over the
// list nearly always narrows the cut down to a few items, and a second sums each group's listed tokens before
// those. The rounds of rounds.cl give the same result, more slowly.

#pragma parameters BYTES BFLOAT

#include "kernels/sample/bins.cl"
#include "kernels/sample/few.cl"

// The items from `low` up to `end`, among which the cut lies, and the weight that they have to add.
typedef struct {
  u64 low;
  u64 end;
  u64 wanted;
} open_range;

typedef struct {
  list_share list;
  item_format format;
  weight_bins bins;
  __local few_item* few;
} nucleus_pass;

// Adds the weights of the items in the range to the bins that divide it. With `by_group` it collects those
// items instead, and adds the weights of the ones before them to a bin for each group.
FUNCTION void weigh_list(const nucleus_pass* pass, open_range open, weighing scale, const bool by_group,
                         __local draw_notes* notes) {
  const u32 shift = shift_of_range(open.low, open.end - 1);
  u64 next[QUAD];
  load_listed(&pass->list, pass->list.first, next);
  ROLLED for (u32 slot = pass->list.first; slot < pass->list.count; slot += pass->list.step) {
    u64 held[QUAD];
    UNROLL for (int j = 0; j < QUAD; ++j) held[j] = next[j];
    load_listed(&pass->list, slot + pass->list.step, next);
    u32 bins[QUAD], open_items = 0;
    UNROLL for (int j = 0; j < QUAD; ++j) {
      const u64 past = held[j] - open.low;
      const bool is_open = past < open.end - open.low;
      open_items += is_open;
      bins[j] = by_group
                    ? (held[j] < open.low ? token_position(pass->format, held[j]) / GROUP_TOKENS : NO_BIN)
                    : (is_open ? (u32)(past >> shift) : NO_BIN);
    }
    if (by_group && open_items != 0) {
      u32 place = atomic_add(&notes->collected, open_items);
      UNROLL for (int j = 0; j < QUAD; ++j) {
        if (held[j] - open.low < open.end - open.low) pass->few[place++].token = held[j];
      }
    }
    if (!by_group && open_items == 0) continue;
    u64 weights[QUAD];
    UNROLL for (int j = 0; j < QUAD; ++j) {
      weights[j] = weight_at(scale, plain_distance(scale, logit_of_word(token_word(pass->format, held[j]))));
    }
    add_weights(&pass->bins, bins, weights);
  }
}

// Whether a range of this weight surely has no more items than few.cl takes. Weights fall with the rank but
// for rounding, so none of them is as light as half of what the range's last word weighs.
FUNCTION bool is_few(item_format format, weighing scale, u64 high, u64 weight) {
  const u64 last = weight_at(scale, plain_distance(scale, logit_of_word(token_word(format, high))));
  return weight <= last * (most_few() / 2);
}

// Narrows the range down to few items, or to none if the list's weight falls short of the target.
// `open.wanted` starts as the target of the whole lane, and ends as 0 if the list overflowed or the sieve's
// sum alone reaches it. It is a barrier.
FUNCTION open_range narrow_nucleus(const nucleus_pass* pass, open_range open, weighing scale,
                                   __local draw_notes* notes, __local u32* exchange) {
  bool is_first = true;
  do {
    weigh_list(pass, open, scale, false, notes);
    block_barrier();
    if (is_first) open.wanted -= notes->overflowed ? open.wanted : min(open.wanted, of_halves(notes->sure));
    is_first = false;
    u64 amounts[WEIGHT_BINS_PER_THREAD];
    take_own_weights(pass->bins, amounts);
    const crew_sums_u64 sums = sum_crews_u64(amounts, notes->totals, exchange);
    const crossing_u64 found = find_crossing_u64(amounts, sums, open.wanted, exchange);
    if (found.exists) {
      const u32 shift = shift_of_range(open.low, open.end - 1);
      note_bin(notes, open.low, open.end - 1, shift, found.bin, open.wanted - found.before);
      notes->is_over = shift == 0 || is_few(pass->format, scale, notes->high, found.amount);
    }
    if (thread_index() == 0 && (open.wanted == 0 || open.wanted > sums.total))
      note_no_bin(notes, open.end, open.end - 1, open.wanted);
    block_barrier();
    open.low = notes->low;
    open.end = notes->high + 1;
    open.wanted = notes->wanted;
  } while (!notes->is_over);
  return open;
}

// Finds the cut among the collected items, and adds those that stay to their groups' bins. It is a barrier.
FUNCTION void settle_nucleus(const nucleus_pass* pass, u64 wanted, u32 count, __local draw_notes* notes) {
  const few_weights own = weigh_few(pass->format, notes, pass->few, count);
  if (crew_has_few(count)) {
    const u64 before = sum_few(pass->few, count, own.token) % FEW_RANK_UNIT;
    if (owns_few(count) && before < wanted) {
      add_weight(&pass->bins, token_position(pass->format, own.token) / GROUP_TOKENS, own.drawn);
      if (before + own.filtered >= wanted) notes->cut = own.token;
    }
  }
  block_barrier();
}

// Leaves the cut in the notes, and each group's listed and kept weight in its bin. Returns false, and leaves
// the bins clear, if the list overflowed or the bracket missed. Both scales must be plain, and the lane must
// have no more groups than there are bins. Without `has_work` it is only a barrier.
FUNCTION bool cut_nucleus(const draw_arguments* a, __global const u8* scratch, const chunk_report* report,
                          bool has_work, __local u8* shared, __local u32* exchange) {
  __local draw_notes* notes = (__local draw_notes*)shared;
  const u32 room = a->list_capacity >> a->chunk_shift;
  nucleus_pass pass;
  pass.list =
      share_of_list(a, scratch, a->chunk_shift, has_work && report->listed <= room ? report->listed : 0);
  pass.format = format_of(&a->tokens);
  pass.bins = weight_bins_in(shared);
  pass.few = few_items_in(shared);

  open_range open;
  open.low = first_item_from(pass.format, report->from);
  open.end = last_item_through(pass.format, report->to) + 1;
  open.wanted = has_work ? top_p_target(notes->rule.p, report->whole) : 0;
  open = narrow_nucleus(&pass, open, weighing_of(notes->rule.filter_scale, notes->best), notes, exchange);

  // If the list falls short, top-p keeps all of it, and the bracket is right only if nothing behind it
  // counts.
  const bool holds = open.wanted != 0 && (open.low != open.end || notes->to == notes->reach);
  if (!holds) pass.list.count = 0;
  weigh_list(&pass, open, weighing_of(notes->rule.draw_scale, notes->best), true, notes);
  block_barrier();
  settle_nucleus(&pass, open.wanted, holds ? notes->collected : 0, notes);
  return holds;
}
