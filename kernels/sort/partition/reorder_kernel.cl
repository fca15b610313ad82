// Moves the keys of a tile, and their values, to their buckets. A STABLE pass keeps the keys' bits and their
// order within a bucket. Any other writes them as words, and has no values.

#pragma parameters KEY_BYTES VALUE_BYTES STABLE ITEMS

#include "kernels/sort/lanes.cl"
#include "kernels/sort/oversize/jobs.cl"
#include "kernels/sort/partition/classify.cl"
#include "kernels/sort/partition/scatter.cl"

// Where a bucket starts in its parent. The bucket may be the one after the last.
FUNCTION u64 start_in_parent(const partition_arguments* a, __global u64* totals, u32 parent, u32 bucket) {
  if (bucket == 0) return 0;
  return a->claims ? narrow_totals(a, totals, parent)[bucket - 1] : totals[entry_of(a, parent, bucket - 1)];
}

FUNCTION u64 keys_in_bucket(const partition_arguments* a, __global u64* totals, u32 parent, u32 bucket) {
  return start_in_parent(a, totals, parent, bucket + 1) - start_in_parent(a, totals, parent, bucket);
}

// How many copies of a frequent key a bucket can take at one of its ends, and still fit a tile.
FUNCTION u64 room_at_end(const partition_arguments* a, __global u64* totals, u32 parent, u32 bucket) {
  return (a->longest_bucket - min(keys_in_bucket(a, totals, parent, bucket), (u64)a->longest_bucket)) / 2;
}

// Where a bucket ends once frequent keys are shared out. `counted_end` is where the classifier ends it.
FUNCTION u64 moved_end(const partition_arguments* a, __global u8* classifiers, __global u64* totals,
                       u32 parent, u32 bucket, u64 counted_end) {
  __global const splitter_entry* entry = splitters_of(classifier_of(a, classifiers, parent)) + bucket;
  const u32 next = min(bucket + 1, (1u << a->bucket_bits) - 1);
  const u64 owned = keys_in_bucket(a, totals, parent, entry->owner);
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

// Writes where this thread's bucket ends, and in the last pass lists it if it exceeds a tile. The classifier
// starts it at `start` in the lane.
FUNCTION void note_bucket(const partition_arguments* a, chunk mine, u64 start, bool shares_keys,
                          __global u8* classifiers, __global u64* totals, __global u64* bucket_ends) {
  const u32 bucket = thread_index();
  u64 end = mine.parent_start + start_in_parent(a, totals, mine.parent, bucket + 1);
  if (shares_keys) {
    if (bucket != 0) start = moved_end(a, classifiers, totals, mine.parent, bucket - 1, start);
    end = moved_end(a, classifiers, totals, mine.parent, bucket, end);
  }
  bucket_ends[entry_of(a, mine.parent, bucket)] = end;
  if (a->oversize_at != 0) {
    list_if_oversize((__global oversize_lists*)(bucket_ends + a->oversize_at), lane_of(a, mine.parent), start,
                     end - start);
  }
}

// Where this thread's bucket starts for a chunk of a whole lane, from counts that no scan has added up.
FUNCTION u32 summed_start(const partition_arguments* a, __global const u64* counts, u32 lane, u32 number) {
  enum { BATCH = 8 };  // loads in flight
  const u32 end = (lane + 1) * a->lane_chunks;
  u32 start = 0;
  ROLLED for (u32 first = end - a->lane_chunks; first < end; first += BATCH) {
    UNROLL for (u32 j = 0; j < BATCH; ++j) {
      const u64 entry = first + j < end ? counts[entry_of(a, first + j, thread_index())] : 0;
      start += (u32)(entry >> 32) + (first + j < number ? (u32)entry : 0);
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
  const classifier chosen = load_classifier(a, buffers.classifiers, mine.parent);
  word moved[ITEMS];
  load_stripe(moved, from.keys, from.key_stride, mine.count);
  clear_ranks(s, buckets);
  fetch_table(a, buffers.classifiers, mine.parent, chosen.method, s.table);
  wait_for_previous_launch();  // It writes only counts and totals. The classifier is from an earlier one.
  if (STABLE && has_bucket && a->sums_counts) {
    s.displacement[thread_index()] = summed_start(a, buffers.counts, mine.parent, block_index());
  } else if (has_bucket) {
    const u64 before_chunk =
        !a->claims ? buffers.counts[entry_of(a, block_index() >> a->chunk_bits, thread_index())] : 0;
    const u32 before_tile =
        !a->claims && skipped != 0 ? buffers.tile_offsets[entry_of(a, block_index(), thread_index())] : 0;
    const u64 start = mine.parent_start + start_in_parent(a, buffers.totals, mine.parent, thread_index());
    s.displacement[thread_index()] = (i64)(start + before_chunk + before_tile);
    if (buffers.bucket_ends && mine.start == mine.parent_start) {
      note_bucket(a, mine, start, chosen.method == BY_SPLITTERS || chosen.method == BY_ONE_KEY,
                  buffers.classifiers, buffers.totals, buffers.bucket_ends);
    }
  }
  if (VALUE_BYTES != 0) prefetch_payload(from, mine.count);
  wait_for_fetches();
  block_barrier();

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
