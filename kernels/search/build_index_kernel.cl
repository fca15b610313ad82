// Writes the index of each lane: on each level, the word of the last key of every span; see search.h.

#pragma parameters KEY_BYTES

#include "kernels/search/searched_lane.cl"

typedef struct {
  __global word* index;
  __global const key_bits* keys;
  __global const void* lengths;
  __global const u32* listed;  // if not null, how many tiles of queries will need the index
} build_index_buffers;

FUNCTION void run(const descent_arguments* a, build_index_buffers buffers, __local u32* exchange,
                  __local void* shared) {
  const search_operands* s = &a->operands;
  const u32 number = block_index() / a->blocks, block = block_index() - number * a->blocks;
  const searched_lane lane =
      searched_lane_at(s, locate_lane(&s->shape, number), buffers.keys, buffers.lengths);
  if (lane.length == 0 || (buffers.listed && *buffers.listed == 0)) return;

  __global word* words = buffers.index + (u64)number * a->index_words;
  ROLLED for (u32 level = a->levels; level-- != 0;) {
    const u32 span_bits = a->leaf_bits + level * index_node_bits(KEY_BYTES);
    const u32 count = index_level_words((u32)lane.length, span_bits, KEY_BYTES);
    ROLLED for (u32 i = block * block_threads() + thread_index(); i < count;
                i += a->blocks * block_threads()) {
      words[i] = word_of(&s->order, key_or_last(lane, ((i + 1) << span_bits) - 1));
    }
    words += count;
  }
}
