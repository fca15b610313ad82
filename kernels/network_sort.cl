// Sorts short lanes in registers, many to a block. The block's lanes pass through shared memory, one after
// the other, so that global accesses coalesce along whichever axis is dense.
// Parameters: KEY_BYTES, STABLE, ITEMS, AS_DOUBLE. Its form is whether the walk is packed.

#include "layout.cl"
#include "network_sort.h"
#include "stripes.cl"
#include "team_sort.cl"
#include "widths.cl"

// A gap after every 32 elements keeps the threads' runs in different banks.
FUNCTION u32 slot_of(u32 index) { return index + index / WARP; }

// The elements that a thread moves between global and shared memory: the block's `first + j * step`, while
// `j * step` is below `left`.
typedef struct {
  u32 first;
  u32 step;
  i32 left;
  offsets start;
  offsets jump;
} walk;

FUNCTION walk plan_walk(const network_sort_arguments* a, const bool packed, u64 first_lane, u32 lanes) {
  const layout* shape = &a->operands.shape;
  const u32 length = (u32)shape->axis[0].extent;
  walk w;
  if (packed) {
    w.first = stripe_of(0).first;
    w.step = WARP;
    w.left = (i32)(lanes * length - w.first);
    UNROLL for (int k = 0; k < MAX_OPERANDS; ++k) {
      w.start.of[k] = (i64)(first_lane * length) + w.first;
      w.jump.of[k] = WARP;
    }
    return w;
  }
  const u32 teams = block_threads() >> a->team_bits;
  const bool across = a->walk == WALK_ACROSS_LANES;
  w.step = 1u << a->team_bits;
  const u32 lane = across ? thread_index() % teams : thread_index() >> a->team_bits;
  const u32 position = across ? thread_index() / teams : thread_index() & (w.step - 1);
  w.first = lane * length + position;
  w.left = lane < lanes ? (i32)(length - position) : 0;
  w.start = locate_lane(shape, first_lane + lane);
  UNROLL for (int k = 0; k < MAX_OPERANDS; ++k) {
    w.start.of[k] += position * shape->axis[0].stride[k];
    w.jump.of[k] = w.step * shape->axis[0].stride[k];
  }
  return w;
}

// Runs `statement` with the `slot` of each element of walk `w`, and its offset `at` in one operand.
#define FOR_EACH_STEP(w, packed, operand, statement)                                             \
  UNROLL for (int j = 0; j < ITEMS; ++j) {                                                       \
    const u32 slot = packed ? slot_of(w.first) + j * (WARP + 1) : slot_of(w.first + j * w.step); \
    const i64 at = w.start.of[operand] + j * w.jump.of[operand];                                 \
    if ((i32)(j * w.step) < w.left) {                                                            \
      statement;                                                                                 \
    }                                                                                            \
  }

// The block's shared memory. A sorted element's origin is the slot it came from, and its position there.
typedef struct {
  __local key_bits* keys;
  __local u32* origins;
  __local u8* values;
  __local item* exchange;
} stage;

FUNCTION u32 origin_slot(u32 origin) { return origin >> 16; }
FUNCTION u32 origin_position(u32 origin) { return origin & 0xFFFF; }

FUNCTION void load_keys(stage s, walk w, const bool packed, __global const key_bits* keys) {
  FOR_EACH_STEP(w, packed, KEYS, FETCH(s.keys + slot, keys + at));
}

FUNCTION void store_keys_and_indices(stage s, walk w, const bool packed, __global key_bits* keys_out,
                                     __global void* indices, u32 index_bytes) {
  if (keys_out) {
    FOR_EACH_STEP(w, packed, KEYS_OUT, keys_out[at] = s.keys[STABLE ? origin_slot(s.origins[slot]) : slot]);
  }
  if (STABLE && index_bytes == 8) {
    FOR_EACH_STEP(w, packed, PAYLOAD_OUT, ((__global u64*)indices)[at] = origin_position(s.origins[slot]));
  } else if (STABLE && index_bytes == 4) {
    FOR_EACH_STEP(w, packed, PAYLOAD_OUT, ((__global u32*)indices)[at] = origin_position(s.origins[slot]));
  }
}

FUNCTION void sort_staged_lanes(const network_sort_arguments* a, stage s, u32 lanes) {
  const u32 length = (u32)a->operands.shape.axis[0].extent;
  const u32 members = 1u << a->team_bits;
  const u32 lane = thread_index() >> a->team_bits;
  const u32 position = (thread_index() & (members - 1)) * ITEMS;
  const u32 first = lane * length + position;
  const i32 held = lane < lanes ? (i32)(length - position) : 0;

  word words[ITEMS];
  UNROLL for (int j = 0; j < ITEMS; ++j) words[j] = j < held ? s.keys[slot_of(first + j)] : 0;
  words_of(&a->operands.order, words, words, ITEMS);
  item items[ITEMS];
  UNROLL for (int j = 0; j < ITEMS; ++j) items[j] = make_item(j < held ? words[j] : KEY_ONES, position + j);

  sort_team(items, members, s.exchange);

  if (STABLE) {
    UNROLL for (int j = 0; j < ITEMS; ++j) {
      const u32 source = item_position(items[j]);
      if (j < held) s.origins[slot_of(first + j)] = slot_of(lane * length + source) << 16 | source;
    }
  } else {
    UNROLL for (int j = 0; j < ITEMS; ++j) words[j] = item_word(items[j]);
    keys_of(&a->operands.order, words, ITEMS);
    UNROLL for (int j = 0; j < ITEMS; ++j) {
      if (j < held) s.keys[slot_of(first + j)] = (key_bits)words[j];
    }
  }
}

FUNCTION void run(const network_sort_arguments* a, __local u32* spare, __local u8* shared,
                  __global const key_bits* keys, __global const void* values, __global key_bits* keys_out,
                  __global void* payload_out) {
  const u32 value_bytes = KNOWN(VALUE_BYTES, a->operands.value_bytes);
  const bool has_values = STABLE && KNOWN(VALUE_BYTES, values != 0) != 0;
  const u32 slots = (slot_of(block_threads() * ITEMS) + 15) / 16 * 16;
  stage s;
  s.keys = (__local key_bits*)shared;
  s.origins = (__local u32*)(s.keys + slots);
  s.values = (__local u8*)(s.origins + STABLE * slots);
  s.exchange = (__local item*)(s.values + value_bytes * slots);

  const u32 teams = block_threads() >> a->team_bits;
  const u64 first_lane = (u64)block_index() * teams;
  const u32 lanes = (u32)min(a->lanes - first_lane, (u64)teams);
  const bool packed = KNOWN(FORM, a->walk == WALK_PACKED);

  // Load. Each branch on `packed` gives the compiler a constant.
  if (packed) {
    load_keys(s, plan_walk(a, true, first_lane, lanes), true, keys);
  } else {
    load_keys(s, plan_walk(a, false, first_lane, lanes), false, keys);
  }
  if (has_values) {
    const walk w = plan_walk(a, packed, first_lane, lanes);
    WITH_WIDTH(value_bytes,
               FOR_EACH_STEP(w, false, VALUES,
                             FETCH((__local element*)s.values + slot, (__global const element*)values + at)));
  }
  wait_for_fetches();
  block_barrier_global();

  sort_staged_lanes(a, s, lanes);
  block_barrier();

  // Store.
  const u32 index_bytes = has_values ? 0 : KNOWN(PAYLOAD_BYTES, a->operands.payload_bytes);
  if (packed) {
    store_keys_and_indices(s, plan_walk(a, true, first_lane, lanes), true, keys_out, payload_out,
                           index_bytes);
  } else {
    store_keys_and_indices(s, plan_walk(a, false, first_lane, lanes), false, keys_out, payload_out,
                           index_bytes);
  }
  if (has_values) {
    const walk w = plan_walk(a, packed, first_lane, lanes);
    WITH_WIDTH(value_bytes, FOR_EACH_STEP(w, false, PAYLOAD_OUT,
                                          ((__global element*)payload_out)[at] =
                                              ((__local element*)s.values)[origin_slot(s.origins[slot])]));
  }
}
