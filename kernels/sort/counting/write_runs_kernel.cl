// Writes a tile of a sorted lane, knowing only where each word's run ends.

#pragma parameters KEY_BYTES

#include "kernels/sort/counting/counting.cl"
#include "kernels/thread/bisect.cl"

// A thread's place among the runs. It only moves forward.
typedef struct {
  __global const u64* ends;
  u32 order_word;
  u32 key;
  u64 end;
} cursor;

// Moves to the first run of [least, most] that ends after `position`. The last run ends with the lane.
FUNCTION void search(cursor* at, const key_order* order, u64 position, u32 least, u32 most) {
  BISECT(u32, least, min(most, (u32)BINS - 1), at->ends[probe] <= position);
  at->order_word = least;
  at->key = key_of(order, least);
  at->end = at->ends[least];
}

// The next run is most often near, so the search first doubles its step.
FUNCTION u32 key_at(cursor* at, const key_order* order, u64 position) {
  if (position >= at->end) {
    u32 least = at->order_word + 1;
    u32 step = 1;
    ROLLED for (; at->ends[min(least + step, (u32)BINS) - 1] <= position; step *= 2) least += step;
    search(at, order, position, least, least + step - 1);
  }
  return at->key;
}

// The keys from `position` on that fill a u32.
FUNCTION u32 word_at(cursor* at, const key_order* order, u64 position) {
  u32 packed = 0;
  ROLLED for (u32 j = 0; j < KEYS_PER_WORD; ++j) {
    packed |= key_at(at, order, position + j) << j * 8 * KEY_BYTES;
  }
  return packed;
}

FUNCTION uint4 vector_at(cursor* at, const key_order* order, u64 position) {
  uint4 vector;
  vector.x = vector.y = vector.z = vector.w = key_at(at, order, position) * (~0u / (BINS - 1));
  if (position + KEYS_PER_VECTOR > at->end) {
    vector.x = word_at(at, order, position);
    vector.y = word_at(at, order, position + KEYS_PER_WORD);
    vector.z = word_at(at, order, position + 2 * KEYS_PER_WORD);
    vector.w = word_at(at, order, position + 3 * KEYS_PER_WORD);
  }
  return vector;
}

typedef struct {
  __global key_bits* sorted;
  __global const u64* ends;
} write_runs_buffers;

FUNCTION void run(const write_runs_arguments* a, write_runs_buffers buffers, __local u32* exchange,
                  __local void* shared) {
  const key_order* order = &a->operands.order;
  const u32 lane = block_index() % a->lanes;
  const u64 first = (u64)(block_index() / a->lanes) * a->tile_length;
  const u32 count = (u32)min((u64)a->tile_length, a->operands.shape.axis[0].extent - first);
  const records tile = records_after(lane_records(&a->operands, KEYS_OUT, lane, buffers.sorted, 0), first);
  const vector_split split = split_part(tile, count);

  // Find the run in which the tile starts.
  cursor start = {buffers.ends + (u64)lane * BINS, 0, 0, 0};
  search(&start, order, first, 0, BINS - 1);

  // Write the aligned vectors, and then the keys at the two ends.
  cursor at = start;
  __global uint4* vectors = (__global uint4*)(tile.keys + split.head);
  for (u32 i = thread_index(); i < split.vectors; i += block_threads()) {
    vectors[i] = vector_at(&at, order, first + (split.head + i * KEYS_PER_VECTOR));
  }
  at = start;
  for (u32 i = thread_index(); i < split.singles; i += block_threads()) {
    const u32 place = place_of_single(split, i);
    tile.keys[place * tile.key_stride] = (key_bits)key_at(&at, order, first + place);
  }
}
