// Moves the keys of a tile, and their values, to their buckets. The tile is first gathered by bucket in
// shared memory, so that its writes coalesce. A STABLE pass keeps the keys' bits and their order within a
// bucket. Any other writes them as words, and has no values.

#pragma parameters KEY_BYTES VALUE_BYTES STABLE ITEMS

#include "kernels/block/rank.cl"
#include "kernels/block/stripes.cl"
#include "kernels/sort/lanes.cl"
#include "kernels/sort/oversize/jobs.cl"
#include "kernels/sort/partition/classify.cl"

#pragma instantiate "kernels/block/scan.cl" as u32 with NUMBER = u32
#pragma instantiate "kernels/block/scan.cl" as u64 with NUMBER = u64

typedef UNSIGNED_OF(VALUE_BYTES) value_bits;

// The block's shared memory, as `lay_out_reorder` places it.
typedef struct {
  __local i64* displacement;  // from a slot of the tile to a position of the lane, by bucket
  __local u32* counters;
  __local void* table;
  __local value_bits* values;
  __local key_bits* keys;
  __local u8* buckets;
} shared_arrays;

FUNCTION shared_arrays arrays_in(const partition_arguments* a, __local u8* shared) {
  const reorder_layout at =
      lay_out_reorder(block_threads(), ITEMS, KEY_BYTES, VALUE_BYTES, STABLE, a->bucket_bits, a->curve_cells);
  const shared_arrays s = {(__local i64*)shared,
                           (__local u32*)(shared + at.counters),
                           shared + at.table,
                           (__local value_bits*)(shared + at.values),
                           (__local key_bits*)(shared + at.keys),
                           shared + at.buckets};
  return s;
}

FUNCTION u64 total_of(const partition_arguments* a, __global u64* totals, u32 parent, u32 bucket) {
  return a->claims ? narrow_totals(a, totals, parent)[bucket] : totals[entry_of(a, parent, bucket)];
}

// Where a bucket ends once frequent keys are shared out. `counted_end` is where the classifier ends it.
FUNCTION u64 moved_end(const partition_arguments* a, __global u8* classifiers, __global u64* totals,
                       u32 parent, u32 bucket, u64 counted_end) {
  __global const splitter_entry* entry = splitters_of(classifier_of(a, classifiers, parent)) + bucket;
  const u64 owned = total_of(a, totals, parent, entry->owner);
  return counted_end - (bucket >= entry->owner ? owned : 0) + owned * entry->share / WHOLE_SHARE;
}

// Where this thread's bucket starts in the lane. The parent's first block also writes where the buckets end,
// and in the last pass lists those that exceed a tile.
FUNCTION u64 find_bucket_start(const partition_arguments* a, chunk mine, u64 total, bool shares_keys,
                               __global u8* classifiers, __global u64* totals, __global u64* bucket_ends,
                               __local u32* exchange) {
  const u32 bucket = thread_index();
  // A scan of 32 bits is faster, and serves lanes of under 2^32 keys. A compiler with fragile barriers cannot
  // take the branch between the two scans, so there the wide one always runs.
  const bool long_lane = FRAGILE_BARRIERS || a->operands.shape.axis[0].extent >> 32 != 0;
  const u64 start = mine.parent_start + (long_lane ? block_exclusive_sum_u64(total, exchange)
                                                   : block_exclusive_sum_u32((u32)total, exchange));

  if (bucket >> a->bucket_bits == 0 && bucket_ends && mine.start == mine.parent_start) {
    const u64 begin = bucket == 0 || !shares_keys
                          ? start
                          : moved_end(a, classifiers, totals, mine.parent, bucket - 1, start);
    const u64 end =
        !shares_keys ? start + total : moved_end(a, classifiers, totals, mine.parent, bucket, start + total);
    bucket_ends[entry_of(a, mine.parent, bucket)] = end;
    if (a->oversize_at != 0) {
      list_if_oversize((__global oversize_lists*)(bucket_ends + a->oversize_at), lane_of(a, mine.parent),
                       begin, end - begin);
    }
  }
  return start;
}

// Without values to read, the payload is each key's position.
FUNCTION void load_values(value_bits* values, records from, u64 position, u32 count) {
  const stripe mine = stripe_of(count);
  UNROLL for (int j = 0; j < ITEMS; ++j) values[j] = LOW_BYTES(VALUE_BYTES, position + index_of(mine, j));
  if (from.payload) FOR_EACH_AT(mine, const value_bits, from.payload, from.payload_stride, values[j] = *at);
}

FUNCTION void write_element(shared_arrays s, records to, u32 slot, u32 bucket) {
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

FUNCTION void write_plain_element(shared_arrays s, records to, bool as_pair, u32 slot, u32 bucket) {
  const u32 position = (u32)s.displacement[bucket] + slot;
  if (as_pair) {
    ((__global u64*)to.keys)[position] = upsample(((__local u32*)s.values)[slot], (u32)s.keys[slot]);
  } else {
    to.keys[position] = s.keys[slot];
    if (VALUE_BYTES != 0) ((__global value_bits*)to.payload)[position] = s.values[slot];
  }
}

// Computing a bucket again can be cheaper than passing it through shared memory.
FUNCTION bool recomputes_buckets(const partition_arguments* a, classifier chosen, bool plain) {
  return plain && chosen.method == BY_RANGE &&
         (!STABLE || SPECIALIZED(ORDER_KIND, a->operands.order.kind) == ORDER_INTEGERS);
}

FUNCTION u32 recomputed_bucket(const partition_arguments* a, classifier chosen, word moved) {
  return bucket_in_range(a, chosen, STABLE ? integer_word(&a->operands.order, moved) : moved);
}

FUNCTION void write_plain_tile(const partition_arguments* a, shared_arrays s, records to, const bool as_pairs,
                               u32 count, classifier chosen) {
  const stripe held = stripe_of(count);
  if (recomputes_buckets(a, chosen, true)) {
    FOR_EACH_HELD(held, SELDOM,
                  write_plain_element(s, to, as_pairs, index_of(held, j),
                                      recomputed_bucket(a, chosen, s.keys[index_of(held, j)])));
  } else {
    FOR_EACH_HELD(held, SELDOM,
                  write_plain_element(s, to, as_pairs, index_of(held, j), s.buckets[index_of(held, j)]));
  }
}

FUNCTION void write_tile(const partition_arguments* a, shared_arrays s, records to, u32 count,
                         classifier chosen, bool plain) {
  if (!plain) {
    for (u32 slot = thread_index(); slot < count; slot += block_threads())
      write_element(s, to, slot, s.buckets[slot]);
  } else if (writes_pairs(a)) {
    write_plain_tile(a, s, to, true, count, chosen);
  } else {
    write_plain_tile(a, s, to, false, count, chosen);
  }
}

typedef struct {
  __global key_bits* keys;
  __global u8* values;
  __global key_bits* keys_out;
  __global u8* payload_out;
  __global const chunk* chunks;
  __global u8* classifiers;
  __global const u64* counts;
  __global const u32* tile_offsets;
  __global u64* totals;
  __global u64* bucket_ends;
} reorder_buffers;

enum { WAITS_ITSELF };

FUNCTION void run(const partition_arguments* a, reorder_buffers buffers, __local u32* exchange,
                  __local u8* shared) {
  const u32 buckets = 1u << a->bucket_bits;
  const bool has_bucket = thread_index() < buckets;
  const shared_arrays s = arrays_in(a, shared);

  // Find the tile. An empty parent still has one, which writes where its buckets end.
  const u32 skipped = (block_index() & ((1u << a->chunk_bits) - 1)) * a->tile;
  chunk mine = find_chunk(a, buffers.chunks, block_index() >> a->chunk_bits);
  mine.start += skipped;
  mine.count = min(mine.count - min(mine.count, skipped), a->tile);
  if (mine.count == 0 && mine.start != mine.parent_start) return;

  // Load, and meanwhile find where each bucket's keys go.
  const records from = records_after(
      lane_records(&a->operands, KEYS, lane_of(a, mine.parent), buffers.keys, buffers.values), mine.start);
  word moved[ITEMS];
  load_stripe(moved, from.keys, from.key_stride, mine.count);
  wait_for_previous_launch();  // It writes only the counts.
  const bool scanned = has_bucket && !a->claims;
  const u64 total = has_bucket ? total_of(a, buffers.totals, mine.parent, thread_index()) : 0;
  const u64 before_chunk =
      scanned ? buffers.counts[entry_of(a, block_index() >> a->chunk_bits, thread_index())] : 0;
  const u32 before_tile =
      scanned && skipped != 0 ? buffers.tile_offsets[entry_of(a, block_index(), thread_index())] : 0;
  const classifier chosen = load_classifier(a, buffers.classifiers, mine.parent, s.table);
  if (VALUE_BYTES != 0) prefetch_payload(from, mine.count);
  __local u32* counters = s.counters + (STABLE ? warp_index() * buckets : 0);
  if (STABLE) {
    for (u32 b = index_in_warp(); b < buckets; b += WARP) counters[b] = 0;
  } else {
    if (has_bucket) counters[thread_index()] = 0;
    if (thread_index() == 0) counters[buckets] = 0;
  }
  const u64 start =
      find_bucket_start(a, mine, total, chosen.method == BY_SPLITTERS || chosen.method == BY_ONE_KEY,
                        buffers.classifiers, buffers.totals, buffers.bucket_ends, exchange);
  if (has_bucket) s.displacement[thread_index()] = (i64)(start + before_chunk + before_tile);

  // Classify. Padding ranks last: by its place in the last bucket, or in one more bucket.
  word words[ITEMS];
  u32 place[ITEMS];
  if (STABLE) {
    words_of(&a->operands.order, moved, words, ITEMS);
  } else if (!a->reads_words) {
    words_of(&a->operands.order, moved, moved, ITEMS);
  }
  classify(a, chosen, s.table, STABLE ? words : moved, place);
  if (mine.count < a->tile) {
    const stripe held = stripe_of(mine.count);
    UNROLL for (int j = 0; j < ITEMS; ++j) place[j] = holds(held, j) ? place[j] : buckets - STABLE;
  }

  // Rank within the buckets. A claim made now lies beside those of tiles that are written at about the same
  // time, so the cache lines that they share are whole before they reach memory.
  if (STABLE) {
    rank_in_order(place, counters, exchange);
  } else {
    rank_in_any_order(place, counters);
  }
  block_barrier();
  u32 claimed = 0;
  if (!STABLE && a->claims && has_bucket && counters[thread_index()] != 0) {
    claimed =
        atomic_add(&claim_counters(a, buffers.totals, mine.parent)[thread_index()], counters[thread_index()]);
  }
  value_bits carried[ITEMS];
  if (VALUE_BYTES != 0) load_values(carried, from, mine.start, mine.count);
  const slot_range slots = assign_slots(s.counters, STABLE ? block_threads() / WARP : 1, buckets, exchange);
  if (has_bucket) s.displacement[thread_index()] -= slots.first;
  if (!STABLE && thread_index() == 0) counters[buckets] = mine.count;
  block_barrier();

  // Gather by bucket. With STABLE the tile overwrites the counters.
  UNROLL for (int j = 0; j < ITEMS; ++j) place[j] += counters[place[j] >> 16];
  if (STABLE) block_barrier();
  UNROLL for (int j = 0; j < ITEMS; ++j) {
    s.keys[place[j] & 0xFFFF] = (key_bits)moved[j];
    if (VALUE_BYTES != 0) s.values[place[j] & 0xFFFF] = carried[j];
  }
  const bool plain = is_plain(a, buffers.keys_out != 0);
  if (!recomputes_buckets(a, chosen, plain)) {
    UNROLL for (int j = 0; j < ITEMS; ++j) s.buckets[place[j] & 0xFFFF] = (u8)(place[j] >> 16);
  }
  if (!STABLE && has_bucket) s.displacement[thread_index()] += claimed;
  block_barrier();

  // Write each bucket's keys to their place in the lane.
  write_tile(
      a, s,
      lane_records(&a->operands, KEYS_OUT, lane_of(a, mine.parent), buffers.keys_out, buffers.payload_out),
      mine.count, chosen, plain);
}
