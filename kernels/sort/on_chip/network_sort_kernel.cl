// Sorts short lanes in registers, many to a block. The block's lanes pass through shared memory, one after
// the other, so that global accesses coalesce along whichever axis is dense.

#pragma parameters KEY_BYTES WITH_POSITIONS ITEMS AS_DOUBLE

#include "kernels/base/layout.cl"
#include "kernels/base/widths.cl"
#include "kernels/block/stripes.cl"
#include "kernels/sort/on_chip/network_sort.h"
#include "kernels/sort/team_keys.cl"

// The elements that a thread moves between global and shared memory: the block's `first + j * step`, while
// `j * step` is below `left`.
typedef struct {
  u32 first;
  u32 step;
  i32 left;
  offsets start;
  offsets jump;
} walk;

typedef struct {
  u64 first;
  u32 count;
  __global const u64* ends;  // of all lanes, if they have lengths. The walk is then not packed.
} block_lanes;

FUNCTION u32 end_of_lane(block_lanes lanes, u32 lane, u32 length) {
  return lanes.ends ? (u32)lanes.ends[lanes.first + lane] : length;
}

FUNCTION walk plan_walk(const network_sort_arguments* a, const bool packed, block_lanes lanes) {
  const layout* shape = &a->operands.shape;
  const u32 length = (u32)shape->axis[0].extent;
  walk w;
  if (packed) {
    w.first = stripe_of(0).first;
    w.step = WARP;
    w.left = (i32)(lanes.count * length - w.first);
    UNROLL for (int k = 0; k < MAX_OPERANDS; ++k) {
      w.start.of[k] = (i64)(lanes.first * length) + w.first;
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
  w.left = lane < lanes.count ? (i32)(end_of_lane(lanes, lane, length) - position) : 0;
  w.start = locate_lane(shape, lanes.first + lane);
  UNROLL for (int k = 0; k < MAX_OPERANDS; ++k) {
    w.start.of[k] += position * shape->axis[0].stride[k];
    w.jump.of[k] = w.step * shape->axis[0].stride[k];
  }
  return w;
}

// Runs `statement` with the `slot` of each element of walk `w`, and its offset `at` in one operand.
#define FOR_EACH_STEP(w, packed, operand, statement)                                                     \
  UNROLL for (int j = 0; j < ITEMS; ++j) {                                                               \
    const u32 slot = packed ? padded_slot(w.first) + j * (WARP + 1) : padded_slot(w.first + j * w.step); \
    const i64 at = w.start.of[operand] + j * w.jump.of[operand];                                         \
    if ((i32)(j * w.step) < w.left) {                                                                    \
      statement;                                                                                         \
    }                                                                                                    \
  }

// The block's shared memory. A sorted element's origin is the slot it came from, and its position there.
typedef struct {
  __local key_bits* keys;
  __local u32* origins;
  __local u8* values;
  __local item* swapped;
} shared_arrays;

FUNCTION u32 origin_slot(u32 origin) { return origin >> 16; }
FUNCTION u32 origin_position(u32 origin) { return origin & 0xFFFF; }

FUNCTION void load_keys(shared_arrays s, walk w, const bool packed, __global const key_bits* keys) {
  FOR_EACH_STEP(w, packed, KEYS, FETCH(s.keys + slot, keys + at));
}

// Each team fills its lane beyond the length with keys that stay there.
FUNCTION void pad_lanes(const network_sort_arguments* a, shared_arrays s, block_lanes lanes) {
  const u32 length = (u32)a->operands.shape.axis[0].extent, members = 1u << a->team_bits;
  const u32 lane = thread_index() >> a->team_bits;
  const u32 end = lane < lanes.count ? end_of_lane(lanes, lane, length) : length;
  ROLLED for (u32 position = end + (thread_index() & (members - 1)); position < length; position += members) {
    s.keys[padded_slot(lane * length + position)] = (key_bits)key_sorted_last(&a->operands.order);
  }
}

FUNCTION void store_keys_and_indices(shared_arrays s, walk w, const bool packed, __global key_bits* keys_out,
                                     __global void* indices, u32 index_bytes) {
  if (keys_out) {
    FOR_EACH_STEP(w, packed, KEYS_OUT,
                  keys_out[at] = s.keys[WITH_POSITIONS ? origin_slot(s.origins[slot]) : slot]);
  }
  if (WITH_POSITIONS && index_bytes == 8) {
    FOR_EACH_STEP(w, packed, PAYLOAD_OUT, ((__global u64*)indices)[at] = origin_position(s.origins[slot]));
  } else if (WITH_POSITIONS && index_bytes == 4) {
    FOR_EACH_STEP(w, packed, PAYLOAD_OUT, ((__global u32*)indices)[at] = origin_position(s.origins[slot]));
  }
}

FUNCTION void sort_loaded_lanes(const network_sort_arguments* a, shared_arrays s, u32 lanes) {
  const u32 length = (u32)a->operands.shape.axis[0].extent;
  const u32 members = 1u << a->team_bits;
  const u32 lane = thread_index() >> a->team_bits;
  const u32 position = (thread_index() & (members - 1)) * ITEMS;
  const member_keys mine = {lane * length + position, lane < lanes ? (i32)(length - position) : 0, position,
                            false};
  u32 source[ITEMS];
  sort_team_keys(&a->operands.order, s.keys, mine, members, s.swapped, source);
  if (!WITH_POSITIONS) return;
  UNROLL for (int j = 0; j < ITEMS; ++j) {
    if (j < mine.held)
      s.origins[slot_of_member(mine, j)] = padded_slot(lane * length + source[j]) << 16 | source[j];
  }
}

typedef struct {
  __global const key_bits* keys;
  __global const void* values;
  __global key_bits* keys_out;
  __global void* payload_out;
  __global const u64* lane_ends;
} network_sort_buffers;

FUNCTION void run(const network_sort_arguments* a, network_sort_buffers buffers, __local u32* exchange,
                  __local u8* shared) {
  const u32 value_bytes = SPECIALIZED(VALUE_BYTES, a->operands.value_bytes);
  const bool has_values = WITH_POSITIONS && SPECIALIZED(VALUE_BYTES, buffers.values != 0) != 0;
  const network_sort_layout place =
      lay_out_network_sort(block_threads() * ITEMS, KEY_BYTES, WITH_POSITIONS, value_bytes, !HAS_SUBGROUPS);
  const shared_arrays s = {(__local key_bits*)shared, (__local u32*)(shared + place.origins),
                           shared + place.values, (__local item*)(shared + place.swapped)};

  const u32 teams = block_threads() >> a->team_bits;
  const u64 first_lane = (u64)block_index() * teams;
  const block_lanes lanes = {first_lane, (u32)min(a->lanes - first_lane, (u64)teams), buffers.lane_ends};
  const bool packed = SPECIALIZED(PACKED, a->walk == WALK_PACKED);

  // Load the lanes into shared memory. Each branch on `packed` gives the compiler a constant.
  if (packed) {
    load_keys(s, plan_walk(a, true, lanes), true, buffers.keys);
  } else {
    load_keys(s, plan_walk(a, false, lanes), false, buffers.keys);
    if (lanes.ends) pad_lanes(a, s, lanes);
  }
  if (has_values) {
    const walk w = plan_walk(a, packed, lanes);
    WITH_WIDTH(value_bytes, FOR_EACH_STEP(w, false, VALUES,
                                          FETCH((__local element*)s.values + slot,
                                                (__global const element*)buffers.values + at)));
  }
  wait_for_fetches();
  block_barrier_global();

  // Sort each lane in the registers of its team.
  sort_loaded_lanes(a, s, lanes.count);
  block_barrier();

  // Store the keys and the payload in the order that was found.
  const u32 index_bytes = has_values ? 0 : SPECIALIZED(PAYLOAD_BYTES, a->operands.payload_bytes);
  if (packed) {
    store_keys_and_indices(s, plan_walk(a, true, lanes), true, buffers.keys_out, buffers.payload_out,
                           index_bytes);
  } else {
    store_keys_and_indices(s, plan_walk(a, false, lanes), false, buffers.keys_out, buffers.payload_out,
                           index_bytes);
  }
  if (has_values) {
    const walk w = plan_walk(a, packed, lanes);
    WITH_WIDTH(value_bytes, FOR_EACH_STEP(w, false, PAYLOAD_OUT,
                                          ((__global element*)buffers.payload_out)[at] =
                                              ((__local element*)s.values)[origin_slot(s.origins[slot])]));
  }
}
