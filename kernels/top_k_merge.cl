// Selects the first k of a lane made of a few sorted lists of k keys. A team of threads ranks one key: each
// member searches one of the other lists. Parameter: KEY_BYTES. Shared memory: a word for each team.

#include "top_k_lane.cl"

// How many keys of a list come before one of another list. In a tie the earlier list goes first.
FUNCTION u32 count_before(const key_order* order, __global const key_bits* list, u32 count, word own,
                          bool earlier) {
  u32 low = 0;
  ROLLED while (low < count) {
    const u32 middle = (low + count) / 2;
    const word other = word_of(order, list[middle]);
    if (other < own || (earlier && other == own)) {
      low = middle + 1;
    } else {
      count = middle;
    }
  }
  return low;
}

FUNCTION void run(const top_k_merge_arguments* a, __local u32* spare, __local u32* ranks,
                  __global const key_bits* keys, __global const void* values, __global const i32* lengths,
                  __global key_bits* keys_out, __global void* payload_out) {
  const selection* s = &a->select;
  const selection_buffers buffers = {keys, values, keys_out, payload_out};
  const u32 k = (u32)s->k;
  const u32 lane_index = quotient(block_index(), a->by_lane_blocks);
  const u32 team = thread_index() >> a->team_shift, member = thread_index() - (team << a->team_shift);
  const u32 position =
      (block_index() - lane_index * a->lane_blocks) * (block_threads() >> a->team_shift) + team;
  const u32 length = (u32)length_of_lane(s, lengths, lane_index);
  const offsets lane = locate_lane(&s->shape, lane_index);
  __global const key_bits* lists = keys + lane.of[TOP_K_KEYS];

  const word own = position < length ? word_of(&s->order, lists[position]) : 0;
  const u32 own_list = quotient(position, a->by_k);
  if (member == 0) ranks[team] = position - own_list * k;
  block_barrier();
  const u32 other_start = (member + (member >= own_list)) * k;
  if (position < length && other_start < length) {
    atomic_add(&ranks[team], count_before(&s->order, lists + other_start, min(k, length - other_start), own,
                                          member < own_list));
  }
  block_barrier();

  if (member != 0 || ranks[team] >= k) return;
  if (position < length) {
    write_slot(s, &buffers, lane, ranks[team], own, position);
  } else if (position < k) {
    pad_slot(s, &buffers, lane, position);
  }
}
