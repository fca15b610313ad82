// Takes a batch of neighbouring segments, selects from the short ones by sorting them in registers, and lists
// the others as chunks; see segment_top_k.h.

#pragma parameters KEY_BYTES AS_DOUBLE

#include "kernels/base/layout.cl"
#include "kernels/base/offsets.cl"
#include "kernels/select/segmented/segment_slots.cl"

#pragma instantiate "kernels/warp/team_sort.cl" with WITH_POSITIONS = 1, ITEMS = TEAM_KEYS

enum { NO_POSITION = 0xFFFF };

typedef struct {
  __global const key_bits* keys;
  __global const u8* valid;
  __global const void* offsets;
  __global const u64* floors;
  __global u32* counters;
  __global listed_chunk* chunks;
  __global listed_chunk* second_round;
  __global key_bits* keys_out;
  __global void* indices_out;
} top_k_teams_buffers;

FUNCTION u32 longest_for_teams(const top_k_teams_arguments* a) {
  return (u32)TEAM_KEYS << (a->team_sizes - 1);
}

FUNCTION u32 parts_of(const top_k_teams_arguments* a, u64 length) {
  return (u32)((length + a->chunk_length - 1) / a->chunk_length);
}

FUNCTION void take_census(const top_k_teams_arguments* a, top_k_teams_buffers buffers, u32 segments,
                          __local batch_census* census) {
  const bool descends = buffers.counters[CHUNK_OFFSETS_DESCEND] != 0;
  const u64 floor = descends ? buffers.floors[block_index()] : 0;
  for (u32 i = thread_index(); i < segments; i += block_threads()) {
    const segment found = segment_of_batch(&a->offsets, buffers.offsets, block_index(), i, descends, floor);
    census->start[i] = found.start;
    census->length[i] = found.length;
    if (found.length == 0) continue;
    u32 kind = found.length <= a->chunk_length ? WHOLE_CHUNK : SPLIT_SEGMENT;
    if (found.length <= longest_for_teams(a)) kind = 32 - clz(((u32)found.length - 1) / TEAM_KEYS);
    if (kind == SPLIT_SEGMENT) atomic_add(&census->parts, parts_of(a, found.length));
    census->member[kind][atomic_inc(&census->count[kind])] = (u8)i;
  }
}

FUNCTION void claim_chunks(__local batch_census* census, __global u32* counters) {
  const u32 chunks = census->count[WHOLE_CHUNK] + census->parts;
  census->first_chunk = chunks == 0 ? 0 : atomic_add(counters + LISTED_CHUNKS, chunks);
  census->first_part = census->parts == 0 ? 0 : atomic_add(counters + SPLIT_CHUNKS, census->parts);
  census->first_split =
      census->parts == 0 ? 0 : atomic_add(counters + LISTED_CHUNKS + 1, census->count[SPLIT_SEGMENT]);
}

FUNCTION void list_chunk(__global listed_chunk* entry, u64 start, u64 length, u64 target, bool is_part) {
  entry->start = start;
  entry->target = target;
  entry->length = (u32)length;
  entry->is_part = is_part;
}

// The parts of a segment differ in length by one key at most, so each has at least k.
FUNCTION void list_chunks(const top_k_teams_arguments* a, top_k_teams_buffers buffers, u64 first_segment,
                          __local const batch_census* census) {
  __global listed_chunk* next = buffers.chunks + census->first_chunk;
  for (u32 m = thread_index(); m < census->count[WHOLE_CHUNK]; m += block_threads()) {
    const u32 i = census->member[WHOLE_CHUNK][m];
    list_chunk(next + m, census->start[i], census->length[i], first_segment + i, false);
  }
  next += census->count[WHOLE_CHUNK];
  u64 first_part = census->first_part;
  ROLLED for (u32 m = 0; m < census->count[SPLIT_SEGMENT]; ++m) {
    const u32 i = census->member[SPLIT_SEGMENT][m], parts = parts_of(a, census->length[i]);
    const u64 each = census->length[i] / parts, longer = census->length[i] - each * parts;
    ROLLED for (u32 part = thread_index(); part < parts; part += block_threads()) {
      list_chunk(next + part, census->start[i] + part * each + min((u64)part, longer), each + (part < longer),
                 first_part + part, true);
    }
    if (thread_index() == 0) {
      list_chunk(buffers.second_round + census->first_split + m, first_part * a->select.k,
                 parts * a->select.k, first_segment + i, false);
    }
    next += parts;
    first_part += parts;
  }
}

// Neighbouring members of a team load neighbouring keys. An invalid key, or a place past the segment's end,
// sorts after all valid keys.
FUNCTION void load_team(item* items, const segment_selection* s, top_k_teams_buffers buffers, segment whole,
                        u32 member, u32 team) {
  word words[TEAM_KEYS];
  u32 counts[TEAM_KEYS];
  __global const key_bits* key = buffers.keys + (i64)(whole.start + member) * s->key_stride;
  UNROLL for (int j = 0; j < TEAM_KEYS; ++j, key += team * s->key_stride) {
    counts[j] = member + j * team < (u32)whole.length;
    words[j] = counts[j] ? *key : 0;
  }
  if (s->has_valid) {
    __global const u8* valid = buffers.valid + (i64)(whole.start + member) * s->valid_stride;
    UNROLL for (int j = 0; j < TEAM_KEYS; ++j, valid += team * s->valid_stride) counts[j] =
        counts[j] ? *valid : 0;
  }
  words_of(&s->order, words, words, TEAM_KEYS);
  UNROLL for (int j = 0; j < TEAM_KEYS; ++j) {
    items[j] = choose(counts[j] != 0, make_item(words[j], member + j * team), last_item());
  }
}

// Neighbouring threads take neighbouring slots of the batch's short and empty segments, a few at a time.
FUNCTION void write_batch(const top_k_teams_arguments* a, top_k_teams_buffers buffers, u64 first_segment,
                          u32 segments, __local const batch_census* census, __local const u16* found,
                          u32 row) {
  enum { IN_FLIGHT = 4 };
  const segment_selection* s = &a->select;
  const segment_outputs out = {buffers.keys_out, buffers.indices_out};
  const u32 k = (u32)s->k, slots = segments * k;
  ROLLED for (u32 first = thread_index(); first < slots; first += IN_FLIGHT * block_threads()) {
    key_bits keys[IN_FLIGHT];
    u64 indices[IN_FLIGHT];
    bool is_short[IN_FLIGHT];
    UNROLL for (int j = 0; j < IN_FLIGHT; ++j) {
      const u32 place = first + j * block_threads();
      const u32 i = min(quotient(place, a->by_k), segments - 1), slot = place - i * k;
      is_short[j] = place < slots && census->length[i] <= longest_for_teams(a);
      const u32 position = is_short[j] && slot < (u32)census->length[i] ? found[i * row + slot] : NO_POSITION;
      indices[j] = position != NO_POSITION ? census->start[i] + position : ~(u64)0;
      keys[j] = key_or_padding(s, buffers.keys, indices[j], position != NO_POSITION);
    }
    UNROLL for (int j = 0; j < IN_FLIGHT; ++j) {
      const u32 place = first + j * block_threads(), i = quotient(place, a->by_k);
      if (is_short[j]) fill_segment_slot(s, out, first_segment + i, place - i * k, keys[j], indices[j]);
    }
  }
}

FUNCTION void run(const top_k_teams_arguments* a, top_k_teams_buffers buffers, __local u32* exchange,
                  __local u8* shared) {
  const top_k_teams_layout at = lay_out_top_k_teams(block_threads(), a->offsets.batch, (u32)a->select.k,
                                                    a->team_sizes, KEY_BYTES, !HAS_SUBGROUPS);
  __local batch_census* census = (__local batch_census*)shared;
  __local u16* found = (__local u16*)(shared + at.found);
  const u64 first_segment = (u64)block_index() * a->offsets.batch;
  const u32 segments = (u32)min(a->offsets.segments - first_segment, (u64)a->offsets.batch);

  // Group the segments by kind, and leave the long ones to the kernels that follow.
  if (thread_index() < SELECTION_KINDS) census->count[thread_index()] = 0;
  if (thread_index() == 0) census->parts = 0;
  block_barrier();
  take_census(a, buffers, segments, census);
  block_barrier();
  if (thread_index() == 0) claim_chunks(census, buffers.counters);
  block_barrier();
  list_chunks(a, buffers, first_segment, census);

  // Sort as many short segments of one kind at a time as the block has teams, and note the positions of the
  // first k.
  u32 team_bits = 0;
  ROLLED for (u32 first = 0;; first += block_threads() >> team_bits) {
    for (; team_bits < a->team_sizes && first >= census->count[team_bits]; ++team_bits) first = 0;
    block_barrier();
    if (team_bits == a->team_sizes) break;
    const u32 m = first + (thread_index() >> team_bits), member = thread_index() & ((1u << team_bits) - 1);
    const bool busy = m < census->count[team_bits];
    const u32 i = busy ? census->member[team_bits][m] : 0;
    const segment whole = {census->start[i], busy ? census->length[i] : 0};
    item items[TEAM_KEYS];
    load_team(items, &a->select, buffers, whole, member, 1u << team_bits);
    sort_team(items, 1u << team_bits, (__local item*)(shared + at.swapped));
    UNROLL for (int j = 0; j < TEAM_KEYS; ++j) {
      const u32 rank = member * TEAM_KEYS + j;
      if (busy && rank < at.row) found[i * at.row + rank] = (u16)item_position(items[j]);
    }
  }

  // Write the results of the short and the empty segments.
  write_batch(a, buffers, first_segment, segments, census, found, at.row);
}
