// Takes a batch of neighbouring segments, sorts the short ones in registers, and lists the others for the
// kernels that follow.

#pragma parameters KEY_BYTES WITH_POSITIONS ITEMS AS_DOUBLE

#include "kernels/base/offsets.cl"
#include "kernels/sort/segmented/segments.cl"
#include "kernels/sort/team_keys.cl"

// The block's i-th segment.
FUNCTION segment read_segment(const short_segments_arguments* a, __local const segment_census* census,
                              __global const void* offsets, u32 i) {
  return segment_of_batch(&a->offsets, offsets, block_index(), i, census->descends != 0, census->floor);
}

FUNCTION u32 kind_of(const short_segments_arguments* a, u64 length) {
  if (length <= (u32)ITEMS << (a->team_sizes - 1)) return 32 - clz(((u32)length - 1) / ITEMS);
  u32 list = 0;
  UNROLL for (u32 i = 0; i + 1 < MAX_TILE_LISTS; ++i) {
    list += i + 1 < a->list_count && length > a->lists[i].tile_length;
  }
  return TEAM_SIZES + list;
}

FUNCTION void write_entry(tile_list list, __global listed_tile* entries, u64 place, segment whole,
                          u32 index) {
  const listed_tile entry = {whole.start, whole.length, index, 0};
  entries[list.first + place] = entry;
}

FUNCTION u32 tiles_of_segment(tile_list list, segment whole) {
  return (u32)((whole.length + list.tile_length - 1) / list.tile_length);
}

FUNCTION void list_long_segments(const short_segments_arguments* a, __local segment_census* found,
                                 __global const void* offsets, __global u32* counters,
                                 __global listed_tile* entries) {
  // Claim the entries. In the last list each segment claims its own, as they differ in number.
  if (thread_index() + 1 < a->list_count && found->count[TEAM_SIZES + thread_index()] != 0) {
    found->claimed[thread_index()] =
        atomic_add(counters + thread_index(), found->count[TEAM_SIZES + thread_index()]);
  }
  const u32 last = max(a->list_count, 1u) - 1;
  const u32 longest = found->count[TEAM_SIZES + last];
  ROLLED for (u32 i = thread_index(); i < longest; i += block_threads()) {
    const segment whole = read_segment(a, found, offsets, found->member[TEAM_SIZES + last][i]);
    found->first_tile[i] = atomic_add(counters + last, tiles_of_segment(a->lists[last], whole));
    atomic_max(counters + MOST_PASSES, merge_passes(whole.length, a->lists[last].tile_length));
  }
  block_barrier();

  // Write them.
  ROLLED for (u32 list = 0; list < last; ++list) {
    for (u32 i = thread_index(); i < found->count[TEAM_SIZES + list]; i += block_threads()) {
      write_entry(a->lists[list], entries, (u64)found->claimed[list] + i,
                  read_segment(a, found, offsets, found->member[TEAM_SIZES + list][i]), 0);
    }
  }
  ROLLED for (u32 i = 0; i < longest; ++i) {
    const segment whole = read_segment(a, found, offsets, found->member[TEAM_SIZES + last][i]);
    const u32 tiles = tiles_of_segment(a->lists[last], whole);
    ROLLED for (u32 tile = thread_index(); tile < tiles; tile += block_threads()) {
      write_entry(a->lists[last], entries, (u64)found->first_tile[i] + tile, whole, tile);
    }
  }
}

// The block's shared memory after the census. A team's segment has ITEMS slots for each member.
typedef struct {
  __local u8* values;
  __local key_bits* keys;
  __local u16* origins;   // by rank: the slot that the element came from
  __local u64* segments;  // by team: its segment's start << LENGTH_BITS | length
  __local item* swapped;
} shared_arrays;

enum { LENGTH_BITS = 9 };

// The elements that a thread moves between global and shared memory. Neighbouring threads take neighbouring
// slots, whatever the size of the teams, so that their accesses coalesce.
typedef struct {
  u32 first_slot;
  u64 position[ITEMS];
  bool exists[ITEMS];
} moves;

FUNCTION moves find_moves(shared_arrays s, u32 team_bits) {
  const u32 first = afresh(warp_index() * (WARP * ITEMS) + index_in_warp());
  moves mine;
  mine.first_slot = padded_slot(first);
  UNROLL for (int j = 0; j < ITEMS; ++j) {
    const u64 packed = s.segments[(first + j * WARP) / ITEMS >> team_bits];
    const u32 within = (first + j * WARP) & ((ITEMS << team_bits) - 1);
    mine.position[j] = (packed >> LENGTH_BITS) + within;
    mine.exists[j] = within < (u32)packed % (1u << LENGTH_BITS);
  }
  return mine;
}

FUNCTION u32 slot_of_move(moves mine, int j) { return mine.first_slot + j * (WARP + 1); }

// Runs `statement` for each move `j`, with `at` pointing at its `element` of a strided array.
#define FOR_EACH_MOVE(mine, array, stride, statement)                                                      \
  UNROLL for (int j = 0; j < ITEMS; ++j) {                                                                 \
    __global element* at = (__global element*)((__global u8*)(array) +                                     \
                                               (i64)mine.position[j] * ((stride) * (i64)sizeof(element))); \
    if (mine.exists[j]) statement;                                                                         \
  }

FUNCTION void load_segments(shared_arrays s, u32 team_bits, records from) {
  const moves mine = find_moves(s, team_bits);
  if (WITH_POSITIONS && has_values(from)) {
    WITH_WIDTH(bytes_read(from),
               FOR_EACH_MOVE(mine, from.payload, from.payload_stride,
                             FETCH((__local element*)s.values + slot_of_move(mine, j), at)));
  }
  typedef key_bits element;
  FOR_EACH_MOVE(mine, from.keys, from.key_stride, FETCH(s.keys + slot_of_move(mine, j), at));
  wait_for_fetches();
}

// Each team sorts one segment, which may be empty. An item's position is its slot in shared memory. Slots are
// in the segment's order, so the sort is stable.
FUNCTION void sort_segments(const key_order* order, shared_arrays s, u32 team_bits, u32 length) {
  const u32 first = thread_index() * ITEMS, members = 1u << team_bits;
  const member_keys mine = {first, (i32)(length - (thread_index() & (members - 1)) * ITEMS),
                            padded_slot(first), true};
  u32 source[ITEMS];
  sort_team_keys(order, s.keys, mine, members, s.swapped, source);
  if (!WITH_POSITIONS) return;
  UNROLL for (int j = 0; j < ITEMS; ++j) s.origins[slot_of_member(mine, j)] = (u16)source[j];
}

FUNCTION void store_segments(shared_arrays s, u32 team_bits, records to) {
  const moves mine = find_moves(s, team_bits);
  u32 origin[ITEMS];
  UNROLL for (int j = 0; j < ITEMS; ++j) origin[j] = WITH_POSITIONS ? s.origins[slot_of_move(mine, j)] : 0;
  if (WITH_POSITIONS && has_payload(to)) {
    WITH_WIDTH(bytes_written(to), FOR_EACH_MOVE(mine, to.payload, to.payload_stride,
                                                *at = ((__local element*)s.values)[origin[j]]));
  }
  typedef key_bits element;
  FOR_EACH_MOVE(mine, to.keys, to.key_stride,
                *at = s.keys[WITH_POSITIONS ? origin[j] : slot_of_move(mine, j)]);
}

typedef struct {
  __global key_bits* keys;
  __global u8* values;
  __global key_bits* keys_out;
  __global u8* values_out;
  __global const void* offsets;
  __global const u64* floors;
  __global u32* counters;
  __global listed_tile* entries;
} short_segments_buffers;

FUNCTION void run(const short_segments_arguments* a, short_segments_buffers buffers, __local u32* exchange,
                  __local u8* shared) {
  // Group the block's segments by kind.
  __local segment_census* found = (__local segment_census*)shared;
  if (thread_index() < SEGMENT_KINDS) found->count[thread_index()] = 0;
  if (thread_index() == 0) {
    found->descends = buffers.counters[OFFSETS_DESCEND];
    found->floor = found->descends ? buffers.floors[block_index()] : 0;
  }
  block_barrier();
  const u32 segments =
      (u32)min(a->offsets.segments - (u64)block_index() * a->offsets.batch, (u64)a->offsets.batch);
  for (u32 i = thread_index(); i < segments; i += block_threads()) {
    const u64 length = read_segment(a, found, buffers.offsets, i).length;
    if (length == 0) continue;
    const u32 kind = kind_of(a, length);
    found->member[kind][atomic_inc(&found->count[kind])] = (u8)i;
  }
  block_barrier();

  // Leave the long ones to the kernels that follow.
  list_long_segments(a, found, buffers.offsets, buffers.counters, buffers.entries);

  const short_segments_layout place = lay_out_short_segments(
      block_threads(), ITEMS, KEY_BYTES, WITH_POSITIONS, a->operands.value_bytes, !HAS_SUBGROUPS);
  const shared_arrays s = {shared + place.values, (__local key_bits*)(shared + place.keys),
                           (__local u16*)(shared + place.origins), (__local u64*)(shared + place.segments),
                           (__local item*)(shared + place.swapped)};
  const records inputs = all_records(&a->operands, KEYS, buffers.keys, buffers.values);
  const records outputs = all_records(&a->operands, KEYS_OUT, buffers.keys_out, buffers.values_out);

  // Sort as many of one kind at a time as the block has teams.
  u32 team_bits = 0;
  ROLLED for (u32 first = 0;; first += block_threads() >> team_bits) {
    for (; team_bits < a->team_sizes && first >= found->count[team_bits]; ++team_bits) first = 0;
    block_barrier();
    if (team_bits == a->team_sizes) break;
    const u32 i = first + (thread_index() >> team_bits);
    segment mine = {0, 0};
    if (i < found->count[team_bits])
      mine = read_segment(a, found, buffers.offsets, found->member[team_bits][i]);
    if ((thread_index() & ((1u << team_bits) - 1)) == 0)
      s.segments[thread_index() >> team_bits] = mine.start << LENGTH_BITS | mine.length;
    block_barrier();
    load_segments(s, team_bits, inputs);
    block_barrier_global();
    sort_segments(&a->operands.order, s, team_bits, (u32)mine.length);
    block_barrier();
    store_segments(s, team_bits, outputs);
  }
}
