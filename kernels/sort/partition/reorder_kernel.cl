// Moves the keys of a tile, and their values, to their buckets. A STABLE pass keeps the keys' bits and their
// order within a bucket. Any other writes them as words, and has no values.

#pragma parameters KEY_BYTES VALUE_BYTES STABLE ITEMS

#include "kernels/sort/lanes.cl"
#include "kernels/sort/oversize/jobs.cl"
#include "kernels/sort/partition/classify.cl"
#include "kernels/sort/partition/scatter.cl"

#pragma instantiate "kernels/block/scan.cl" as u32 with NUMBER = u32
#pragma instantiate "kernels/block/scan.cl" as u64 with NUMBER = u64

FUNCTION u64 total_of(const partition_arguments* a, __global u64* totals, u32 parent, u32 bucket) {
  return a->claims ? narrow_totals(a, totals, parent)[bucket] : totals[entry_of(a, parent, bucket)];
}

// How many copies of a frequent key a bucket can take at one of its ends, and still fit a tile.
FUNCTION u64 room_at_end(const partition_arguments* a, __global u64* totals, u32 parent, u32 bucket) {
  return (a->longest_bucket - min(total_of(a, totals, parent, bucket), (u64)a->longest_bucket)) / 2;
}

// Where a bucket ends once frequent keys are shared out. `counted_end` is where the classifier ends it.
FUNCTION u64 moved_end(const partition_arguments* a, __global u8* classifiers, __global u64* totals,
                       u32 parent, u32 bucket, u64 counted_end) {
  __global const splitter_entry* entry = splitters_of(classifier_of(a, classifiers, parent)) + bucket;
  const u32 next = min(bucket + 1, (1u << a->bucket_bits) - 1);
  const u64 owned = total_of(a, totals, parent, entry->owner);
  u64 before = owned * entry->share / WHOLE_SHARE;
  // The buckets on either side of a frequent key have keys of their own, which may be more than the sample
  // promised. A pass of 8-byte words has no registers left to see to that.
  const bool limited = (STABLE || KEY_BYTES < 8) && a->longest_bucket != 0;
  if (limited && bucket < entry->owner) {
    before = min(before, room_at_end(a, totals, parent, bucket));
  } else if (limited && entry[next - bucket].owner != entry->owner) {
    before = max(before, owned - min(owned, room_at_end(a, totals, parent, next)));
  }
  return counted_end - (bucket >= entry->owner ? owned : 0) + before;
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

// Computing a bucket again can be cheaper than passing it through shared memory.
FUNCTION bool recomputes_buckets(const partition_arguments* a, classifier chosen, u32 way) {
  return way != WRITE_STRIDED && chosen.method == BY_RANGE &&
         (!STABLE || SPECIALIZED(ORDER_KIND, a->operands.order.kind) == ORDER_INTEGERS);
}

FUNCTION u32 recomputed_bucket(const partition_arguments* a, classifier chosen, word moved) {
  return bucket_in_range(a, chosen, STABLE ? integer_word(&a->operands.order, moved) : moved);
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
  const scatter_arrays s = arrays_of_scatter(shared, a->bucket_bits, a->curve_cells);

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
  clear_ranks(s, buckets);
  const u64 start =
      find_bucket_start(a, mine, total, chosen.method == BY_SPLITTERS || chosen.method == BY_ONE_KEY,
                        buffers.classifiers, buffers.totals, buffers.bucket_ends, exchange);
  if (has_bucket) s.displacement[thread_index()] = (i64)(start + before_chunk + before_tile);

  // Classify.
  word words[ITEMS];
  u32 place[ITEMS];
  if (STABLE) {
    words_of(&a->operands.order, moved, words, ITEMS);
  } else if (!a->reads_words) {
    words_of(&a->operands.order, moved, moved, ITEMS);
  }
  classify(a, chosen, s.table, STABLE ? words : moved, place);

  // Gather by bucket, and write each bucket's keys to their place in the lane.
  const u32 way = way_to_write(&a->operands, KEYS_OUT, buffers.keys_out != 0, a->writes_pairs);
  const scattered_tile tile = {from,
                               mine.start,
                               mine.count,
                               buckets,
                               a->claims ? claim_counters(a, buffers.totals, mine.parent) : 0,
                               !recomputes_buckets(a, chosen, way)};
  gather_by_bucket(s, tile, moved, place, exchange);
  const records to =
      lane_records(&a->operands, KEYS_OUT, lane_of(a, mine.parent), buffers.keys_out, buffers.payload_out);
  if (tile.notes_buckets) {
    write_gathered(s, to, way, mine.count);
  } else {
    WRITE_PLAIN_TILE(s, to, way, mine.count, recomputed_bucket(a, chosen, key_in_slot(s, slot)));
  }
}
