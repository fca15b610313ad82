// Moves the keys of a tile, and their values, to their buckets. The tile is first gathered by bucket in
// shared memory, so that its writes coalesce. If STABLE, the keys of a bucket keep their order.

#pragma parameters KEY_BYTES VALUE_BYTES STABLE ITEMS

#include "kernels/block/rank.cl"
#include "kernels/block/stripes.cl"
#include "kernels/order/records.cl"
#include "kernels/sort/partition/partition.h"

typedef UNSIGNED_OF(VALUE_BYTES) value_bits;

// The block's shared memory, as `lay_out_scatter` places it.
typedef struct {
  __local i64* displacement;  // from a slot of the tile to a position of the lane, by bucket
  __local u32* counters;
  __local void* table;
  __local value_bits* values;
  __local key_bits* keys;
  __local u8* buckets;
} scatter_arrays;

FUNCTION scatter_arrays arrays_of_scatter(__local u8* shared, u32 bucket_bits, u32 curve_cells) {
  const scatter_layout at =
      lay_out_scatter(block_threads(), ITEMS, KEY_BYTES, VALUE_BYTES, STABLE, bucket_bits, curve_cells);
  const scatter_arrays s = {(__local i64*)shared,
                            (__local u32*)(shared + at.counters),
                            shared + at.table,
                            (__local value_bits*)(shared + at.values),
                            (__local key_bits*)(shared + at.keys),
                            shared + at.buckets};
  return s;
}

// A key of 4 bytes and a value of 4 lie side by side in the room of both arrays, and move in one access.
FUNCTION bool slots_are_pairs() { return KEY_BYTES == 4 && VALUE_BYTES == 4; }

FUNCTION void fill_slot(scatter_arrays s, u32 slot, key_bits key, const value_bits* value) {
  if (slots_are_pairs()) {
    ((__local u64*)s.values)[slot] = upsample(*(const u32*)value, (u32)key);
  } else {
    s.keys[slot] = key;
    if (VALUE_BYTES != 0) s.values[slot] = *value;
  }
}

FUNCTION u64 pair_in_slot(scatter_arrays s, u32 slot) { return ((__local u64*)s.values)[slot]; }

FUNCTION key_bits key_in_slot(scatter_arrays s, u32 slot) {
  return slots_are_pairs() ? (key_bits)pair_in_slot(s, slot) : s.keys[slot];
}

FUNCTION value_bits value_in_slot(scatter_arrays s, u32 slot) {
  return slots_are_pairs() ? LOW_BYTES(VALUE_BYTES, pair_in_slot(s, slot) >> 32) : s.values[slot];
}

FUNCTION __local u32* rank_counters(scatter_arrays s, u32 buckets) {
  return s.counters + (STABLE ? warp_index() * buckets : 0);
}

// A barrier must follow; if STABLE, that of a warp is enough.
FUNCTION void clear_ranks(scatter_arrays s, u32 buckets) {
  __local u32* counters = rank_counters(s, buckets);
  if (STABLE) {
    for (u32 b = index_in_warp(); b < buckets; b += WARP) counters[b] = 0;
  } else {
    if (thread_index() < buckets) counters[thread_index()] = 0;
    if (thread_index() == 0) counters[buckets] = 0;
  }
}

// A tile that is to be gathered.
typedef struct {
  records from;
  u64 position;  // of its first key in the lane
  u32 count;
  u32 buckets;
  // Unless it is null, a counter for each bucket, from which a tile that is not STABLE claims its room.
  __global u32* claims;
  bool notes_buckets;  // whether the bucket of each slot is wanted in shared memory
} scattered_tile;

// Without values to read, the payload is each key's position, which takes 4 bytes or 8.
FUNCTION void load_carried(value_bits* values, records from, u64 position, u32 count) {
  const stripe mine = stripe_of(count);
  UNROLL for (int j = 0; j < ITEMS; ++j) {
    values[j] = LOW_BYTES(VALUE_BYTES, VALUE_BYTES < 4 ? 0 : position + index_of(mine, j));
  }
  if (from.payload) FOR_EACH_AT(mine, const value_bits, from.payload, from.payload_stride, values[j] = *at);
}

// Gathers the `keys` that the block holds in stripes. `place` has their buckets, and is overwritten. Thread b
// must have set the displacement of bucket b to where its keys go. It ends with a barrier.
FUNCTION void gather_by_bucket(scatter_arrays s, scattered_tile tile, const word* keys, u32* place,
                               __local u32* exchange) {
  const bool has_bucket = thread_index() < tile.buckets;
  __local u32* counters = rank_counters(s, tile.buckets);

  // Padding ranks last: by its place in the last bucket, or in one more bucket.
  if (tile.count < block_threads() * ITEMS) {
    const stripe held = stripe_of(tile.count);
    UNROLL for (int j = 0; j < ITEMS; ++j) place[j] = holds(held, j) ? place[j] : tile.buckets - STABLE;
  }

  // Rank within the buckets. A claim made now lies beside those of tiles that are written at about the same
  // time, so the cache lines that they share are whole before they reach memory.
  if (STABLE) {
    // Fewer buckets take fewer ballots.
    if (HAS_SUBGROUPS && tile.buckets <= 64) {
      rank_in_order(place, 64, counters, exchange);
    } else {
      rank_in_order(place, 256, counters, exchange);
    }
  } else {
    rank_in_any_order(place, counters);
  }
  block_barrier();
  u32 claimed = 0;
  if (!STABLE && tile.claims && has_bucket && counters[thread_index()] != 0)
    claimed = atomic_add(&tile.claims[thread_index()], counters[thread_index()]);
  value_bits carried[ITEMS];
  if (VALUE_BYTES != 0) load_carried(carried, tile.from, tile.position, tile.count);
  const u32 first_slot =
      assign_slots(s.counters, STABLE ? block_threads() / WARP : 1, tile.buckets, exchange);
  if (has_bucket) s.displacement[thread_index()] -= first_slot;
  if (!STABLE && thread_index() == 0) counters[tile.buckets] = tile.count;
  block_barrier();

  // Gather. With STABLE the tile overwrites the counters.
  UNROLL for (int j = 0; j < ITEMS; ++j) place[j] += counters[place[j] >> 16];
  if (STABLE) block_barrier();
  UNROLL for (int j = 0; j < ITEMS; ++j) { fill_slot(s, place[j] & 0xFFFF, (key_bits)keys[j], &carried[j]); }
  if (tile.notes_buckets) {
    UNROLL for (int j = 0; j < ITEMS; ++j) s.buckets[place[j] & 0xFFFF] = (u8)(place[j] >> 16);
  }
  if (!STABLE && has_bucket) s.displacement[thread_index()] += claimed;
  block_barrier();
}

// How a gathered tile is written. The usual cases have nothing to test or multiply, and positions of 32 bits.
enum {
  WRITE_STRIDED = 0,
  WRITE_DENSE = 1,
  WRITE_PAIRS = 2  // each key of 4 bytes has its value of 4 right behind it
};

// For the inputs (`operand` is KEYS) or the outputs (KEYS_OUT) as the place to write.
FUNCTION u32 way_to_write(const sort_operands* operands, const int operand, bool has_keys, bool paired) {
  const i64* stride = operands->shape.axis[0].stride;
  const u32 payload_bytes = operand == KEYS ? operands->value_bytes : operands->payload_bytes;
  if (operands->shape.axis[0].extent >> 32 != 0 || !has_keys) return WRITE_STRIDED;
  if (KEY_BYTES == 4 && VALUE_BYTES == 4 && paired) return WRITE_PAIRS;
  const bool dense = stride[operand] == 1 &&
                     (VALUE_BYTES == 0 || (stride[operand + 1] == 1 && payload_bytes == VALUE_BYTES));
  return dense ? WRITE_DENSE : WRITE_STRIDED;
}

// Indices that travel as 4 bytes may be written as 8.
FUNCTION void write_strided_slot(scatter_arrays s, records to, u32 slot) {
  const i64 position = s.displacement[s.buckets[slot]] + slot;
  if (to.keys) to.keys[position * to.key_stride] = key_in_slot(s, slot);
  if (VALUE_BYTES == 4 && to.payload_bytes == 8) {
    ((__global u64*)to.payload)[position * to.payload_stride] =
        slots_are_pairs() ? pair_in_slot(s, slot) >> 32 : ((__local u32*)s.values)[slot];
  } else if (VALUE_BYTES != 0) {
    ((__global value_bits*)to.payload)[position * to.payload_stride] = value_in_slot(s, slot);
  }
}

FUNCTION void write_plain_slot(scatter_arrays s, records to, const u32 way, u32 slot, u32 bucket) {
  const u32 position = (u32)s.displacement[bucket] + slot;
  if (way == WRITE_PAIRS) {
    ((__global u64*)to.keys)[position] = pair_in_slot(s, slot);
  } else if (slots_are_pairs()) {
    const u64 pair = pair_in_slot(s, slot);
    to.keys[position] = (key_bits)pair;
    ((__global u32*)to.payload)[position] = (u32)(pair >> 32);
  } else {
    to.keys[position] = s.keys[slot];
    if (VALUE_BYTES != 0) ((__global value_bits*)to.payload)[position] = s.values[slot];
  }
}

// The slots that a thread writes in one turn; measured on Hopper.
enum { WRITTEN_AT_ONCE = KEY_BYTES + VALUE_BYTES > 4 ? 2 : 4 };

// Writes a gathered tile in a `way` that is not WRITE_STRIDED. `bucket` is an expression of `slot`.
#define WRITE_PLAIN_TILE(s, to, way, count, bucket)                                                \
  if ((way) == WRITE_PAIRS) {                                                                      \
    FOR_EACH_IN_TURNS(count, WRITTEN_AT_ONCE, write_plain_slot(s, to, WRITE_PAIRS, slot, bucket)); \
  } else {                                                                                         \
    FOR_EACH_IN_TURNS(count, WRITTEN_AT_ONCE, write_plain_slot(s, to, WRITE_DENSE, slot, bucket)); \
  }

// Writes a tile whose buckets were noted.
FUNCTION void write_gathered(scatter_arrays s, records to, u32 way, u32 count) {
  if (way == WRITE_STRIDED) {
    for (u32 slot = thread_index(); slot < count; slot += block_threads()) write_strided_slot(s, to, slot);
  } else {
    WRITE_PLAIN_TILE(s, to, way, count, s.buckets[slot]);
  }
}
