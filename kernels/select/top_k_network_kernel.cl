// A team of threads selects the first k of a short lane, in a time that does not depend on the keys. A thread
// keeps the best KEPT of its keys in registers, and the team's lists are merged in pairs. MASKED
// says whether the call has a mask.

#pragma parameters KEY_BYTES KEPT AS_DOUBLE MASKED

#include "kernels/select/selection.cl"

#pragma instantiate "kernels/thread/networks.cl" with WITH_POSITIONS = 1

// Leaves the first KEPT of two sorted lists in `best`, in order.
FUNCTION void keep_best(item* best, const item* others) {
  UNROLL for (int j = 0; j < KEPT; ++j) best[j] = lesser_or_greater(best[j], others[KEPT - 1 - j], false);
  sort_bitonic(best, KEPT);
}

FUNCTION void load_keys(word* keys, const lane_chunk* lane, u32 first, u32 team) {
  __global const key_bits* next = lane->keys + (i64)first * lane->stride;
  UNROLL for (int j = 0; j < KEPT; ++j, next += team * lane->stride) {
    if (first + j * team < lane->length) keys[j] = *next;
  }
}

FUNCTION void drop_invalid(item* fresh, const lane_chunk* lane, u32 first, u32 team) {
  __global const u8* next = lane->valid + (i64)first * lane->valid_stride;
  u32 valid[KEPT];
  UNROLL for (int j = 0; j < KEPT; ++j, next += team * lane->valid_stride) {
    valid[j] = first + j * team < lane->length ? *next : 0;
  }
  UNROLL for (int j = 0; j < KEPT; ++j) fresh[j] = choose(valid[j] != 0, fresh[j], last_item());
}

// The best of every team-th key from `first` on. The next KEPT keys are loaded while the ones before are
// sorted.
FUNCTION void select_strided(item* best, const key_order* order, const lane_chunk* lane, u32 first,
                             u32 team) {
  UNROLL for (int j = 0; j < KEPT; ++j) best[j] = last_item();
  word keys[KEPT] = {0};
  load_keys(keys, lane, first, team);
  ROLLED for (; first < lane->length; first += KEPT * team) {
    word words[KEPT];
    words_of(order, keys, words, KEPT);
    // A position beyond the lane gets the greatest word, and so comes after every key.
    if (first + (KEPT - 1) * team >= lane->length) {
      UNROLL for (int j = 1; j < KEPT; ++j) words[j] = first + j * team < lane->length ? words[j] : KEY_ONES;
    }
    item fresh[KEPT];
    UNROLL for (int j = 0; j < KEPT; ++j) fresh[j] = make_item(words[j], first + j * team);
    if (MASKED) drop_invalid(fresh, lane, first, team);
    load_keys(keys, lane, first + KEPT * team, team);
    sort_registers(fresh, KEPT);
    keep_best(best, fresh);
  }
}

FUNCTION __local item* list_entry(__local item* lists, u32 list, u32 entry) {
  return lists + entry * top_k_network_columns(block_threads()) + list;
}

typedef struct {
  __global const key_bits* keys;
  __global const void* values;
  __global const i32* lengths;
  __global const u8* valid;
  __global key_bits* keys_out;
  __global void* payload_out;
} top_k_network_buffers;

FUNCTION void run(const top_k_network_arguments* a, top_k_network_buffers buffers, __local u32* exchange,
                  __local item* lists) {
  const selection* s = &a->select;
  const selection_memory memory = {buffers.keys, buffers.values, buffers.keys_out, buffers.payload_out};
  const u32 t = thread_index(), team = 1u << a->team_shift, teams = block_threads() >> a->team_shift;
  const u32 own_team = a->lanes_fastest ? t & (teams - 1) : t >> a->team_shift;
  const u32 member = a->lanes_fastest ? t / teams : t & (team - 1);
  const u64 lane_index = (u64)block_index() * teams + own_team;
  const offsets lane = locate_lane(&s->shape, min(lane_index, a->lanes - 1));
  const u32 length = lane_index < a->lanes ? (u32)length_of_lane(s, buffers.lengths, lane_index) : 0;
  lane_chunk whole = chunk_of_lane(s, buffers.keys, lane, length, 0, length);
  if (MASKED) mask_chunk(&whole, s, buffers.valid, lane_index, 0);

  // Each thread selects from its own keys, and lists what it keeps.
  item best[KEPT];
  select_strided(best, &s->order, &whole, member, team);
  UNROLL for (int j = 0; j < KEPT; ++j) { *list_entry(lists, own_team * team + member, j) = best[j]; }

  // Thread t merges lists 2t and 2t + 1, so whole warps fall idle, until list i is that of team i.
  ROLLED for (u32 merges = block_threads() / 2;; merges /= 2) {
    block_barrier();
    if (merges < teams) break;
    if (t < merges) {
      item others[KEPT];
      UNROLL for (int j = 0; j < KEPT; ++j) {
        best[j] = *list_entry(lists, 2 * t, j);
        others[j] = *list_entry(lists, 2 * t + 1, j);
      }
      keep_best(best, others);
    }
    block_barrier();
    if (t < merges) {
      UNROLL for (int j = 0; j < KEPT; ++j) { *list_entry(lists, t, j) = best[j]; }
    }
  }

  // The team writes out its list.
  if (lane_index >= a->lanes) return;
  ROLLED for (u32 slot = member; slot < (u32)s->k; slot += team) {
    const item found = *list_entry(lists, own_team, slot);
    if ((MASKED ? item_position(found) : slot) < length) {
      write_slot(s, &memory, lane, slot, item_word(found), item_position(found));
    } else {
      pad_slot(s, &memory, lane, slot);
    }
  }
}
