// A *source* is what a block reads tile by tile into its threads' registers: a lane, or an entry's
// candidates.

#pragma parameters KEY_BYTES ITEMS

#include "kernels/block/stripes.cl"
#include "kernels/kth/entries.cl"

typedef struct {
  __global const key_bits* elements;
  i64 stride;
  u32 length;
  u32 capacity;  // of the list of candidates, which are words already; 0 for a lane
} kth_source;

FUNCTION kth_source source_of_lane(const kth_task* task, __global const key_bits* keys, u32 lane) {
  const kth_source source = {keys + locate_lane(&task->shape, lane).of[KTH_KEYS],
                             task->shape.axis[0].stride[KTH_KEYS], task_length(task), 0};
  return source;
}

// A job is one entry of one lane. This is where its candidates start, in bytes.
FUNCTION u64 candidates_offset(const kth_task* task, u32 capacity, u32 job) {
  return (u64)job * capacity * kept_key_bytes(KEY_BYTES, task->index_bytes);
}

FUNCTION u32 keys_a_tile() { return block_threads() * ITEMS; }

// The elements of the tile that starts at `start`.
FUNCTION u32 tile_length(const kth_source* source, u32 start) {
  return min(source->length - start, keys_a_tile());
}

// Padding is not below any word, so it changes no rank.
FUNCTION void pad_words(word* words, u32 count) {
  const stripe mine = stripe_of(count);
  if (!holds(mine, ITEMS - 1)) {
    UNROLL for (int j = 0; j < ITEMS; ++j) words[j] = holds(mine, j) ? words[j] : ~(word)0;
  }
}

FUNCTION void load_words(word* words, const kth_task* task, const kth_source* source, u32 start) {
  load_stripe(words, source->elements + start * source->stride, source->stride, tile_length(source, start));
  if (source->capacity == 0) task_words(task, words, ITEMS);
  pad_words(words, tile_length(source, start));
}

// A bit for each element that this thread holds of a tile.
FUNCTION u32 held_mask(u32 count) {
  const u32 held = (u32)(max(stripe_of(count).left, 0) + WARP - 1) / WARP;
  return held >= ITEMS ? ~0u >> (32 - ITEMS) : (1u << held) - 1;
}
