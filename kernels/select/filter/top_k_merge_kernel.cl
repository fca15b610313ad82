// Selects the first k of a lane made of a few sorted lists of k keys. A team of threads ranks one key: each
// member searches one of the other lists. Its shared memory is a rank for each team. A mask, if there is
// one, marks some keys at the start of each list.

#pragma parameters KEY_BYTES

#include "kernels/select/filter/filter.h"
#include "kernels/select/selection.cl"
#include "kernels/thread/search.cl"

// As `count_preceding`, among the valid keys. All of those precede a slot that `is_empty`.
FUNCTION u32 count_valid_preceding(const key_order* order, __global const key_bits* keys,
                                   __global const u8* valid, u32 count, word wanted, bool or_equal,
                                   bool is_empty) {
  u32 found = 0;
  BISECT(u32, found, count,
         (valid[probe] != 0) & (is_empty | precedes(word_of(order, keys[probe]), wanted, or_equal)));
  return found;
}

typedef struct {
  __global const key_bits* keys;
  __global const void* values;
  __global const i32* lengths;
  __global const u8* valid;
  __global key_bits* keys_out;
  __global void* payload_out;
} top_k_merge_buffers;

FUNCTION void run(const top_k_merge_arguments* a, top_k_merge_buffers buffers, __local u32* exchange,
                  __local u32* ranks) {
  const selection* s = &a->select;
  const selection_memory memory = {buffers.keys, buffers.values, buffers.keys_out, buffers.payload_out};
  const u32 k = (u32)s->k;
  const u32 lane_index = quotient(block_index(), a->by_lane_blocks);
  const u32 team = thread_index() >> a->team_shift, member = thread_index() - (team << a->team_shift);
  const u32 position =
      (block_index() - lane_index * a->lane_blocks) * (block_threads() >> a->team_shift) + team;
  const u32 length = (u32)length_of_lane(s, buffers.lengths, lane_index);
  const offsets lane = locate_lane(&s->shape, lane_index);
  __global const key_bits* lists = buffers.keys + lane.of[TOP_K_KEYS];
  __global const u8* valid = buffers.valid + locate_extra(s->valid, lane_index, 0);

  // A key's rank is its place in its list, plus the keys before it in the others. The earlier list wins a
  // tie. Under a mask, the empty slots of the first list rank behind all keys, and become the padding.
  const word own = position < length ? word_of(&s->order, lists[position]) : 0;
  const bool is_empty = position >= length || (s->has_valid && valid[position] == 0);
  const u32 own_list = quotient(position, a->by_k);
  if (member == 0) ranks[team] = position - own_list * k;
  block_barrier();
  const u32 other_start = (member + (member >= own_list)) * k;
  if (position < length && other_start < length) {
    const u32 count = min(k, length - other_start);
    atomic_add(&ranks[team],
               s->has_valid ? count_valid_preceding(&s->order, lists + other_start, valid + other_start,
                                                    count, own, member < own_list, is_empty)
                            : count_preceding(&s->order, lists + other_start, count, own, member < own_list));
  }
  block_barrier();

  // Write the keys that rank below k, and any padding.
  if (member != 0 || ranks[team] >= k) return;
  if (!is_empty) {
    write_slot(s, &memory, lane, ranks[team], own, position);
  } else if (position < k) {
    pad_slot(s, &memory, lane, ranks[team]);
  }
}
