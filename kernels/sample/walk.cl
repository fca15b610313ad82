// Iterates over a crew's share of a lane's groups, slice by slice, and skips the groups whose largest logit
// ranks too low.

#pragma parameters BYTES BFLOAT

#include "kernels/sample/logits.cl"

typedef struct {
  __global const group_note* groups;
  item_format format;
  u64 last;  // the last item that is wanted
  u32 next;  // The crew has yet to look at the groups from this one on, `step` apart, up to `end`.
  u32 step;
  u32 end;
  u32 pending;   // a bit for each wanted group among the CREW before `next`
  u32 position;  // of the slice that `next_slice` returned last
} group_walk;

FUNCTION group_walk start_walk(__global const group_note* groups, item_format format, u64 last, u32 first,
                               u32 step, u32 end) {
  const group_walk walk = {groups, {format.clear_bits, format.position_bits},
                           last,   first,
                           step,   end,
                           0,      GROUP_TOKENS - SLICE_TOKENS};
  return walk;
}

FUNCTION bool ends_group(u32 slice) {
  return GROUP_SLICES == 1 || (slice + SLICE_TOKENS) % GROUP_TOKENS == 0;
}

// Where the next slice starts, or BEYOND_LANES at the end.
FUNCTION u32 next_slice(group_walk* walk) {
  if (!ends_group(walk->position)) return walk->position += SLICE_TOKENS;
  ROLLED while (walk->pending == 0) {
    if (walk->next >= walk->end) return BEYOND_LANES;
    const u32 group = walk->next + index_in_crew() * walk->step;
    walk->pending = crew_ballot(group < walk->end && token_item(walk->format, walk->groups[group].best,
                                                                group * GROUP_TOKENS) <= walk->last);
    walk->next += CREW * walk->step;
  }
  const u32 member = take_highest_bit(&walk->pending);
  return walk->position = (walk->next - (CREW - member) * walk->step) * GROUP_TOKENS;
}

typedef struct {
  u32 slice[BATCH_QUADS];
  pack quad[BATCH_QUADS];
} quad_batch;

// Says whether it found any slice.
FUNCTION bool fetch_batch(group_walk* walk, const logit_lane* lane, quad_batch* batch) {
  UNROLL for (int i = 0; i < BATCH_QUADS; ++i) batch->slice[i] = next_slice(walk);
  fetch_quads(lane, batch->slice, index_in_crew() * QUAD, batch->quad, BATCH_QUADS);
  return batch->slice[0] != BEYOND_LANES;
}

// Drops the first quad, so that a loop over a batch need not be unrolled.
FUNCTION void shift_batch(quad_batch* batch) {
  UNROLL for (int i = 1; i < BATCH_QUADS; ++i) {
    batch->slice[i - 1] = batch->slice[i];
    batch->quad[i - 1] = batch->quad[i];
  }
  batch->slice[BATCH_QUADS - 1] = BEYOND_LANES;
}
