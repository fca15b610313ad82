// Takes a batch of neighbouring segments, selects from the short ones with a team of threads each, and lists
// the others as chunks; see segment_top_k.h.

#pragma parameters KEY_BYTES AS_DOUBLE

#include "kernels/base/layout.cl"
#include "kernels/base/offsets.cl"
#include "kernels/select/segmented/segment_slots.cl"
#include "kernels/select/segmented/team_keys.cl"

#pragma instantiate "kernels/warp/team_sort.cl" with WITH_POSITIONS = 1, ITEMS = SORTED_KEYS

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
    if (found.length <= longest_sorted(a)) {
      kind = 32 - clz(((u32)found.length - 1) / SORTED_KEYS);
    } else if (found.length <= longest_for_teams(a)) {
      kind = max(a->sorting_sizes, 32 - clz(((u32)found.length - 1) / PRUNED_KEYS));
    }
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

// A team's segment. A team without work has the last one of its kind, but with no keys.
typedef struct {
  bool busy;
  u32 in_batch;
  u32 length;
  u64 start;
} team_task;

// Loads the segment that this thread's team takes when the block takes those of a kind from `first` on.
FUNCTION team_task start_task(item* items, const segment_selection* s, top_k_teams_buffers buffers,
                              __local const batch_census* census, u32 kind, u32 first, const int count) {
  const u32 m = first + (thread_index() >> kind);
  team_task task;
  task.busy = m < census->count[kind];
  task.in_batch = census->member[kind][min(m, census->count[kind] - 1)];
  task.length = !task.busy ? 0 : (u32)census->length[task.in_batch];
  task.start = census->start[task.in_batch];
  load_team(items, s, buffers.keys, buffers.valid, task.start, task.length, 1u << kind, count);
  return task;
}

// Ranks a team's candidates, and writes the first k.
FUNCTION void write_candidates(const top_k_teams_arguments* a, top_k_teams_buffers buffers, u64 first_segment,
                               team_task task, __local const item* candidates, u32 count, u32 team) {
  const segment_selection* s = &a->select;
  const segment_outputs out = {buffers.keys_out, buffers.indices_out};
  ROLLED for (u32 place = thread_index() & (team - 1); task.busy && place < count; place += team) {
    const item own = read_item(candidates + place);
    const bool exists = item_position(own) < task.length;
    const u64 index = exists ? task.start + item_position(own) : ~(u64)0;
    const key_bits key = key_or_padding(s, buffers.keys, index, exists);
    const u32 rank = count_less(candidates, count, own);
    if (rank < (u32)s->k) fill_segment_slot(s, out, first_segment + task.in_batch, rank, key, index);
  }
}

// Neighbouring threads take neighbouring slots of the batch's sorted and empty segments, a few at a time.
FUNCTION void write_batch(const top_k_teams_arguments* a, top_k_teams_buffers buffers, u64 first_segment,
                          u32 segments, __local const batch_census* census, __local const u16* found,
                          u32 row) {
  enum { IN_FLIGHT = 4 };
  const segment_selection* s = &a->select;
  const segment_outputs out = {buffers.keys_out, buffers.indices_out};
  const u32 k = (u32)s->k, slots = segments * k, longest = longest_sorted(a);
  ROLLED for (u32 first = warp_index() * IN_FLIGHT * WARP + index_in_warp(); first < slots;
              first += IN_FLIGHT * block_threads()) {
    key_bits keys[IN_FLIGHT];
    u64 indices[IN_FLIGHT];
    bool is_short[IN_FLIGHT];
    UNROLL for (int j = 0; j < IN_FLIGHT; ++j) {
      const u32 place = first + j * WARP;
      const u32 i = min(quotient(place, a->by_k), segments - 1), slot = place - i * k;
      const u64 length = census->length[i];
      is_short[j] = (place < slots) & (length <= longest);
      const u32 position = is_short[j] & (slot < (u32)length) ? found[i * row + slot] : ~0u;
      const bool exists = position < (u32)length;
      indices[j] = exists ? census->start[i] + position : ~(u64)0;
      keys[j] = key_or_padding(s, buffers.keys, indices[j], exists);
    }
    if (a->dense_outputs) {
      const i64 at = (i64)(first_segment * k + first);
      UNROLL for (int j = 0; j < IN_FLIGHT; ++j) {
        if (is_short[j]) out.keys[at + j * WARP] = keys[j];
        if (is_short[j]) store_index(out.indices, at + j * WARP, indices[j], s->index_bytes);
      }
    } else {
      UNROLL for (int j = 0; j < IN_FLIGHT; ++j) {
        const u32 place = first + j * WARP, i = quotient(place, a->by_k);
        if (is_short[j]) fill_segment_slot(s, out, first_segment + i, place - i * k, keys[j], indices[j]);
      }
    }
  }
}

FUNCTION void run(const top_k_teams_arguments* a, top_k_teams_buffers buffers, __local u32* exchange,
                  __local u8* shared) {
  const top_k_teams_layout at = lay_out_top_k_teams(a, block_threads(), KEY_BYTES, !HAS_SUBGROUPS);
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
  u32 kind = 0;
  ROLLED for (u32 first = 0;; first += block_threads() >> kind) {
    for (; kind < a->sorting_sizes && first >= census->count[kind]; ++kind) first = 0;
    block_barrier();
    if (kind == a->sorting_sizes) break;
    item items[SORTED_KEYS];
    const team_task task = start_task(items, &a->select, buffers, census, kind, first, SORTED_KEYS);
    sort_team(items, 1u << kind, (__local item*)(shared + at.swapped));
    UNROLL for (int j = 0; j < SORTED_KEYS; ++j) {
      const u32 rank = (thread_index() & ((1u << kind) - 1)) * SORTED_KEYS + j;
      if (task.busy && rank < at.row) found[task.in_batch * at.row + rank] = (u16)item_position(items[j]);
    }
  }

  // Write the results of those segments and of the empty ones.
  write_batch(a, buffers, first_segment, segments, census, found, at.row);

  // The larger teams rank only their candidates.
  ROLLED for (u32 first = 0;; first += block_threads() >> kind) {
    for (; kind < a->team_sizes && first >= census->count[kind]; ++kind) first = 0;
    block_barrier();
    if (kind == a->team_sizes) break;
    item items[PRUNED_KEYS];
    const team_task task = start_task(items, &a->select, buffers, census, kind, first, PRUNED_KEYS);
    __local item* candidates =
        (__local item*)(shared + at.candidates) + (thread_index() >> kind << kind) * CANDIDATE_ROOM;
    const u32 count = prune_team(candidates, items, kind, (u32)a->select.k, at, shared);
    write_candidates(a, buffers, first_segment, task, candidates, count, 1u << kind);
  }
}
