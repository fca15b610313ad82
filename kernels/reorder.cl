// Moves the keys of a tile, and their values, to their buckets. The tile is first gathered by bucket in
// shared memory, so that its writes coalesce. With STABLE the keys keep their bits and their order within a
// bucket; without, they are written as words and have no values. Parameters: KEY_BYTES, VALUE_BYTES, STABLE,
// ITEMS.

#include "block.cl"
#include "buckets.cl"
#include "ranking.cl"
#include "stripes.cl"

typedef UNSIGNED_OF(VALUE_BYTES) value_bits;

// The block's shared memory. The rule's table lies where the tile later does, and with STABLE so do the
// counters, a row for each warp.
typedef struct {
  __local i64* displacement;  // from a slot of the tile to a position of the lane, by bucket
  __local u32* counters;
  __local void* table;
  __local value_bits* values;
  __local key_bits* keys;
  __local u8* buckets;
} stage;

FUNCTION stage make_stage(__local u8* shared, u32 buckets) {
  const u32 tile = block_threads() * ITEMS;
  stage s;
  s.displacement = (__local i64*)shared;
  s.counters = (__local u32*)(shared + 8 * buckets);
  s.table = s.counters + (STABLE ? block_threads() / WARP * buckets : buckets + 4);
  s.values = (__local value_bits*)(s.counters + (STABLE ? 0 : buckets + 4));
  s.keys = (__local key_bits*)((__local u8*)s.values + VALUE_BYTES * tile);
  s.buckets = (__local u8*)(s.keys + tile);
  return s;
}

FUNCTION u64 total_of(const partition_arguments* a, __global u64* totals, u32 segment, u32 bucket) {
  return a->claims ? claim_words(a, totals, segment, bucket)[0] : totals[entry_of(a, segment, bucket)];
}

// Where this thread's bucket starts in the lane. The segment's first block also writes where the buckets end.
FUNCTION u64 find_bucket_start(const partition_arguments* a, chunk mine, u64 total, __global u8* rules,
                               __global u64* totals, __global u64* bucket_ends, __local u32* spare) {
  const u32 bucket = thread_index();
  // A long lane is summed in two halves. PoCL cannot compile the branch around that barrier.
  const bool long_lane = !NATIVE_WARPS || a->operands.shape.axis[0].extent >> 32 != 0;
  u64 start = mine.segment_start + block_exclusive_sum((u32)total & (long_lane ? 0xFFFFFF : ~0u), spare);
  if (long_lane) start += (u64)block_exclusive_sum((u32)(total >> 24), spare) << 24;

  if (bucket >> a->bucket_bits == 0 && bucket_ends && mine.start == mine.segment_start) {
    __global const bucket_rule* rule = bucket_rules(rule_of(a, rules, mine.segment)) + bucket;
    const u64 owned = total_of(a, totals, mine.segment, rule->owner);
    const u32 sharers_after = rule->owner + rule->sharers - 1 - bucket;
    bucket_ends[entry_of(a, mine.segment, bucket)] = start + total - owned * sharers_after / rule->sharers;
  }
  return start;
}

// Turns the counters into the slots at which their keys start.
FUNCTION void assign_slots(stage s, u32 buckets, __local u32* spare) {
  const u32 rows = thread_index() >= buckets ? 0 : STABLE ? block_threads() / WARP : 1;
  __local u32* column = s.counters + thread_index();
  u32 size = 0;
  for (u32 row = 0; row < rows; ++row) size += column[row * buckets];
  u32 slot = block_exclusive_sum(size, spare);
  if (rows != 0) s.displacement[thread_index()] -= slot;
  for (u32 row = 0; row < rows; ++row) {
    const u32 in_row = column[row * buckets];
    column[row * buckets] = slot;
    slot += in_row;
  }
}

// Without values to read, the payload is each key's position.
FUNCTION void load_values(value_bits* values, span from, u64 position, u32 count) {
  const stripe mine = stripe_of(count);
  UNROLL for (int j = 0; j < ITEMS; ++j) values[j] = LOW_BYTES(VALUE_BYTES, position + index_of(mine, j));
  if (from.payload) FOR_EACH_AT(mine, const value_bits, from.payload, from.payload_stride, values[j] = *at);
}

FUNCTION void write_element(stage s, span to, u32 slot, u32 bucket) {
  const i64 position = s.displacement[bucket] + slot;
  if (to.keys) to.keys[position * to.key_stride] = s.keys[slot];
  if (VALUE_BYTES == 4 && to.payload_bytes == 8) {
    ((__global u64*)to.payload)[position * to.payload_stride] = ((__local u32*)s.values)[slot];
  } else if (VALUE_BYTES != 0) {
    ((__global value_bits*)to.payload)[position * to.payload_stride] = s.values[slot];
  }
}

FUNCTION bool writes_pairs(const partition_arguments* a) {
  return KEY_BYTES == 4 && VALUE_BYTES == 4 && a->writes_pairs;
}

// The usual case has nothing to test or multiply, and positions of 32 bits.
FUNCTION bool is_plain(const partition_arguments* a, bool has_keys) {
  const i64* stride = a->operands.shape.axis[0].stride;
  const bool dense =
      stride[KEYS_OUT] == 1 &&
      (VALUE_BYTES == 0 || (stride[PAYLOAD_OUT] == 1 && a->operands.payload_bytes == VALUE_BYTES));
  return a->operands.shape.axis[0].extent >> 32 == 0 && has_keys && (dense || writes_pairs(a));
}

FUNCTION void write_plain_element(stage s, span to, bool as_pair, u32 slot, u32 bucket) {
  const u32 position = (u32)s.displacement[bucket] + slot;
  if (as_pair) {
    ((__global u64*)to.keys)[position] = upsample(((__local u32*)s.values)[slot], (u32)s.keys[slot]);
  } else {
    to.keys[position] = s.keys[slot];
    if (VALUE_BYTES != 0) ((__global value_bits*)to.payload)[position] = s.values[slot];
  }
}

// Computing a bucket again can be cheaper than staging it.
FUNCTION bool recomputes_buckets(const partition_arguments* a, segment_rule rule, bool plain) {
  return plain && rule.method == BY_RANGE &&
         (!STABLE || KNOWN(ORDER_KIND, a->operands.order.kind) == ORDER_INTEGERS);
}

FUNCTION u32 recomputed_bucket(const partition_arguments* a, segment_rule rule, word moved) {
  return bucket_in_range(a, rule, STABLE ? integer_word(&a->operands.order, moved) : moved);
}

FUNCTION void write_plain_tile(const partition_arguments* a, stage s, span to, const bool as_pairs, u32 count,
                               segment_rule rule) {
  const stripe held = stripe_of(count);
  if (recomputes_buckets(a, rule, true)) {
    FOR_EACH_HELD(held, SELDOM,
                  write_plain_element(s, to, as_pairs, index_of(held, j),
                                      recomputed_bucket(a, rule, s.keys[index_of(held, j)])));
  } else {
    FOR_EACH_HELD(held, SELDOM,
                  write_plain_element(s, to, as_pairs, index_of(held, j), s.buckets[index_of(held, j)]));
  }
}

FUNCTION void write_tile(const partition_arguments* a, stage s, span to, u32 count, segment_rule rule,
                         bool plain) {
  if (!plain) {
    for (u32 slot = thread_index(); slot < count; slot += block_threads())
      write_element(s, to, slot, s.buckets[slot]);
  } else if (writes_pairs(a)) {
    write_plain_tile(a, s, to, true, count, rule);
  } else {
    write_plain_tile(a, s, to, false, count, rule);
  }
}

FUNCTION void run(const reorder_arguments* a, __local u32* spare, __local u8* shared, __global key_bits* keys,
                  __global u8* values, __global key_bits* keys_out, __global u8* payload_out,
                  __global const chunk* chunks, __global u8* rules, __global const u64* counts,
                  __global const u32* tile_offsets, __global u64* totals, __global u64* bucket_ends) {
  const u32 buckets = 1u << a->bucket_bits;
  const bool has_bucket = thread_index() < buckets;
  const stage s = make_stage(shared, buckets);
  const u32 skipped = (block_index() & ((1u << a->chunk_bits) - 1)) * a->tile;
  chunk mine = find_chunk(a, chunks, block_index() >> a->chunk_bits);
  mine.start += skipped;
  mine.count = min(mine.count - min(mine.count, skipped), a->tile);
  if (mine.count == 0 && mine.start != mine.segment_start) return;

  // Load, and meanwhile find where each bucket's keys go.
  const span from =
      span_after(lane_span(&a->operands, KEYS, lane_of(a, mine.segment), keys, values), mine.start);
  word moved[ITEMS];
  load_stripe(moved, from.keys, from.key_stride, mine.count);
  const bool scanned = has_bucket && !a->claims;
  const u64 total = has_bucket ? total_of(a, totals, mine.segment, thread_index()) : 0;
  const u64 before_chunk = scanned ? counts[entry_of(a, block_index() >> a->chunk_bits, thread_index())] : 0;
  const u32 before_tile =
      scanned && skipped != 0 ? tile_offsets[entry_of(a, block_index(), thread_index())] : 0;
  const segment_rule rule = load_rule(a, rules, mine.segment, s.table);
  if (VALUE_BYTES != 0) prefetch_payload(from, mine.count);
  __local u32* counters = s.counters + (STABLE ? warp_index() * buckets : 0);
  if (STABLE) {
    for (u32 b = index_in_warp(); b < buckets; b += WARP) counters[b] = 0;
  } else {
    if (has_bucket) counters[thread_index()] = 0;
    if (thread_index() == 0) counters[buckets] = 0;
  }
  const u64 start = find_bucket_start(a, mine, total, rules, totals, bucket_ends, spare);
  if (has_bucket) s.displacement[thread_index()] = (i64)(start + before_chunk + before_tile);

  // Classify. Padding ranks last: by its place in the last bucket, or in one more bucket.
  word words[ITEMS];
  u32 place[ITEMS];
  if (STABLE) {
    words_of(&a->operands.order, moved, words, ITEMS);
  } else if (!a->reads_words) {
    words_of(&a->operands.order, moved, moved, ITEMS);
  }
  classify(a, rule, s.table, STABLE ? words : moved, place);
  if (mine.count < a->tile) {
    const stripe held = stripe_of(mine.count);
    UNROLL for (int j = 0; j < ITEMS; ++j) place[j] = holds(held, j) ? place[j] : buckets - STABLE;
  }

  // Rank within the buckets. A claim made now lies beside those of tiles that are written at about the same
  // time, so the cache lines that they share are whole before they reach memory.
  if (STABLE) {
    rank_in_order(place, counters, spare);
  } else {
    rank_in_any_order(place, counters);
  }
  block_barrier();
  u32 claimed = 0;
  if (!STABLE && a->claims && has_bucket && counters[thread_index()] != 0) {
    claimed = atomic_add(&claim_words(a, totals, mine.segment, thread_index())[1], counters[thread_index()]);
  }
  value_bits carried[ITEMS];
  if (VALUE_BYTES != 0) load_values(carried, from, mine.start, mine.count);
  assign_slots(s, buckets, spare);
  if (!STABLE && thread_index() == 0) counters[buckets] = mine.count;
  block_barrier();

  // Gather by bucket. With STABLE the tile overwrites the counters.
  UNROLL for (int j = 0; j < ITEMS; ++j) place[j] += counters[place[j] >> 16];
  if (STABLE) block_barrier();
  UNROLL for (int j = 0; j < ITEMS; ++j) {
    s.keys[place[j] & 0xFFFF] = (key_bits)moved[j];
    if (VALUE_BYTES != 0) s.values[place[j] & 0xFFFF] = carried[j];
  }
  const bool plain = is_plain(a, keys_out != 0);
  if (!recomputes_buckets(a, rule, plain)) {
    UNROLL for (int j = 0; j < ITEMS; ++j) s.buckets[place[j] & 0xFFFF] = (u8)(place[j] >> 16);
  }
  if (!STABLE && has_bucket) s.displacement[thread_index()] += claimed;
  block_barrier();

  write_tile(a, s, lane_span(&a->operands, KEYS_OUT, lane_of(a, mine.segment), keys_out, payload_out),
             mine.count, rule, plain);
}
