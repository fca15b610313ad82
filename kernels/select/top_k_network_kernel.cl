// A team of threads selects the first k of a short lane, or of a chunk of a lane, in a time that does not
// depend on the keys. A thread keeps the best KEPT of its keys in registers, and the team's lists are merged
// in pairs. MASKED says whether the call has a mask.

#pragma parameters KEY_BYTES KEPT AS_DOUBLE MASKED

#include "kernels/base/packs.cl"
#include "kernels/select/selection.cl"

#pragma instantiate "kernels/thread/networks.cl" with WITH_POSITIONS = 1

// Leaves the first KEPT of two sorted lists in `best`, in order.
FUNCTION void keep_best(item* best, const item* others) {
  UNROLL for (int j = 0; j < KEPT; ++j) best[j] = lesser_or_greater(best[j], others[KEPT - 1 - j], false);
  sort_bitonic(best, KEPT);
}

// A thread loads this many keys at a time, and sorts them in lists of KEPT.
enum { LOADED = KEPT < 8 ? 8 : KEPT };

// Keys of up to 4 bytes are loaded in vectors of this many, where a lane is whole, aligned batches of LOADED.
enum {
  VECTOR_KEYS = LOADED * KEY_BYTES < 16 ? LOADED : 16 / KEY_BYTES,
  VECTOR_LIMBS = VECTOR_KEYS * KEY_BYTES / 4
};

FUNCTION bool is_in_vectors(const lane_chunk* lane) {
  return KEY_BYTES <= 4 && lane->stride == 1 && lane->length % LOADED == 0 &&
         is_aligned((__global const u8*)lane->keys, VECTOR_KEYS * KEY_BYTES);
}

// Loads the keys that lie `step` apart from `first` on. Vectors stay packed, so that nothing waits for them
// yet.
FUNCTION void load_keys(word* keys, const lane_chunk* lane, u32 first, u32 step, bool in_vectors) {
  __global const key_bits* next = lane->keys + (i64)first * lane->stride;
  if (!in_vectors) {
    UNROLL for (int j = 0; j < LOADED; ++j, next += step * lane->stride) {
      if (first + j * step < lane->length) keys[j] = *next;
    }
  } else if (first < lane->length) {
    UNROLL for (int j = 0; j < LOADED; j += VECTOR_KEYS) {
      const pack loaded = load_pack((__global const u8*)(next + j), VECTOR_KEYS * KEY_BYTES);
      UNROLL for (int i = 0; i < VECTOR_LIMBS; ++i) keys[j + i] = loaded.limb[i];
    }
  }
}

FUNCTION void unpack_keys(word* keys) {
  UNROLL for (int j = 0; j < LOADED && KEY_BYTES < 4; j += VECTOR_KEYS) {
    pack loaded = pack_of(0);
    UNROLL for (int i = 0; i < VECTOR_LIMBS; ++i) loaded.limb[i] = (u32)keys[j + i];
    UNROLL for (int i = 0; i < VECTOR_KEYS; ++i) keys[j + i] =
        element_at(loaded, i, KEY_BYTES, VECTOR_KEYS).limb[0];
  }
}

FUNCTION void drop_invalid(item* fresh, const lane_chunk* lane, u32 first, u32 step) {
  __global const u8* next = lane->valid + (i64)first * lane->valid_stride;
  u32 valid[KEPT];
  UNROLL for (int j = 0; j < KEPT; ++j, next += step * lane->valid_stride) {
    valid[j] = first + j * step < lane->length ? *next : 0;
  }
  UNROLL for (int j = 0; j < KEPT; ++j) fresh[j] = choose(valid[j] != 0, fresh[j], last_item());
}

// The items of KEPT words, which lie at every step-th position from `first` on.
FUNCTION void make_list(item* fresh, word* words, const lane_chunk* lane, u32 first, u32 step) {
  // A position beyond the lane gets the greatest word, and so comes after every key.
  if (first + (KEPT - 1) * step >= lane->length) {
    UNROLL for (int j = 1; j < KEPT; ++j) words[j] = first + j * step < lane->length ? words[j] : KEY_ONES;
  }
  UNROLL for (int j = 0; j < KEPT; ++j) fresh[j] = make_item(words[j], first + j * step);
  if (MASKED) drop_invalid(fresh, lane, first, step);
}

// The best of a member's keys, which are every team-th key, or every team-th batch. The next keys are loaded
// while the ones before are sorted.
FUNCTION void select_own(item* best, const key_order* order, const lane_chunk* lane, u32 member, u32 team) {
  const bool in_vectors = is_in_vectors(lane) && lane->length >= LOADED * team;
  const u32 step = in_vectors ? 1 : team;
  u32 first = in_vectors ? member * LOADED : member;
  UNROLL for (int j = 0; j < KEPT; ++j) best[j] = last_item();
  word keys[LOADED] = {0};
  load_keys(keys, lane, first, step, in_vectors);
  ROLLED for (; first < lane->length; first += LOADED * team) {
    if (in_vectors) unpack_keys(keys);
    word words[LOADED];
    words_of(order, keys, words, LOADED);
    UNROLL for (int j = 0; j < LOADED; j += KEPT) {
      if (j != 0 && first + j * step >= lane->length) continue;
      item fresh[KEPT];
      make_list(fresh, words + j, lane, first + j * step, step);
      const bool loads = j == 0 && (LOADED == KEPT || first + LOADED * team < lane->length);
      if (loads) load_keys(keys, lane, first + LOADED * team, step, in_vectors);
      sort_registers(fresh, KEPT);
      keep_best(best, fresh);
    }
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
                  __local u8* shared) {
  const selection* s = &a->select;
  const selection_memory memory = {buffers.keys, buffers.values, buffers.keys_out, buffers.payload_out};
  const u32 t = thread_index(), team = 1u << a->team_shift, teams = 1u << a->teams_shift;
  const u32 own_team = a->reads_across ? t & (teams - 1) : t >> a->team_shift;
  const u32 member = a->reads_across ? t >> a->teams_shift : t & (team - 1);
  const u32 chunk_index = quotient(block_index(), a->by_lane_blocks), start = chunk_index * a->chunk_length;
  const u64 first_lane = (u64)(block_index() - chunk_index * a->lane_blocks) * teams;
  const u64 lane_index = min(first_lane + own_team, a->lanes - 1);
  const offsets own_lane = locate_lane(&s->shape, lane_index);
  lane_chunk chunk = chunk_of_lane(s, buffers.keys, own_lane, length_of_lane(s, buffers.lengths, lane_index),
                                   start, a->chunk_length);
  if (first_lane + own_team >= a->lanes) chunk.length = 0;
  if (MASKED) mask_chunk(&chunk, s, buffers.valid, lane_index, start);

  // Other threads may write this lane's results, so they are told where it lies.
  const top_k_network_layout at = lay_out_top_k_network(block_threads(), teams, KEPT * sizeof(item));
  __local offsets* lanes = (__local offsets*)shared;
  __local u32* lengths = (__local u32*)(shared + at.lengths);
  __local item* lists = (__local item*)(shared + at.lists);
  if (member == 0) {
    lanes[own_team] = own_lane;
    lengths[own_team] = chunk.length;
  }

  // Each thread selects from its own keys, and lists what it keeps.
  item best[KEPT];
  select_own(best, &s->order, &chunk, member, team);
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

  // The block writes out the lists, with neighbouring threads at neighbouring places of the outputs.
  const u32 k = (u32)s->k, writers = 1u << a->writers_shift;
  const u32 filled = (u32)min(a->lanes - first_lane, (u64)teams);
  const u32 first_slot = a->writes_across ? t >> a->teams_shift : t & (writers - 1);
  u32 list = a->writes_across ? t & (teams - 1) : t >> a->writers_shift;
  ROLLED for (; list < filled; list += block_threads() >> a->writers_shift) {
    const offsets lane = lanes[list];
    const u32 length = lengths[list];
    ROLLED for (u32 slot = first_slot; slot < k; slot += writers) {
      const item found = *list_entry(lists, list, slot);
      if ((MASKED ? item_position(found) : slot) < length) {
        write_slot(s, &memory, lane, chunk_index * k + slot, item_word(found), start + item_position(found));
      } else {
        pad_slot(s, &memory, lane, chunk_index * k + slot);
      }
    }
  }
}
