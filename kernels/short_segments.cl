// Takes a run of neighbouring segments, sorts the short ones in registers, and lists the others for the
// kernels that follow. Parameters: KEY_BYTES, STABLE, ITEMS, AS_DOUBLE.

#include "offsets.cl"
#include "segments.cl"
#include "team_sort.cl"

typedef struct {
  u64 start;
  u64 length;
} segment;

// The block's i-th segment.
FUNCTION segment read_segment(const short_segments_arguments* a, __local const segment_census* census,
                              __global const void* offsets, u32 i) {
  const u64 first = (u64)block_index() * a->offsets.batch;
  segment found;
  found.start = clamped_offset(&a->offsets, offsets, first + i);
  const u64 end = clamped_offset(&a->offsets, offsets, first + i + 1);
  if (census->descends) {
    found.start = largest_offset(&a->offsets, offsets, first, first + i, max(found.start, census->floor));
  }
  found.length = max(end, found.start) - found.start;
  return found;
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

// A segment of the last list claims its own entries. There are few such.
FUNCTION void list_tiles(tile_list list, segment whole, __global u32* list_length, __global u32* most_passes,
                         __global listed_tile* entries) {
  const u32 tiles = (u32)((whole.length + list.tile_length - 1) / list.tile_length);
  const u64 first = atomic_add(list_length, tiles);
  atomic_max(most_passes, merge_passes(whole.length, list.tile_length));
  ROLLED for (u32 tile = 0; tile < tiles; ++tile) write_entry(list, entries, first + tile, whole, tile);
}

FUNCTION void list_long_segments(const short_segments_arguments* a, __local segment_census* found,
                                 __global const void* offsets, __global u32* counters,
                                 __global listed_tile* entries) {
  if (thread_index() + 1 < a->list_count && found->count[TEAM_SIZES + thread_index()] != 0) {
    found->claimed[thread_index()] =
        atomic_add(counters + thread_index(), found->count[TEAM_SIZES + thread_index()]);
  }
  block_barrier();
  ROLLED for (u32 list = 0; list < a->list_count; ++list) {
    for (u32 i = thread_index(); i < found->count[TEAM_SIZES + list]; i += block_threads()) {
      const segment whole = read_segment(a, found, offsets, found->member[TEAM_SIZES + list][i]);
      if (list + 1 < a->list_count) {
        write_entry(a->lists[list], entries, (u64)found->claimed[list] + i, whole, 0);
      } else {
        list_tiles(a->lists[list], whole, counters + list, counters + MOST_PASSES, entries);
      }
    }
  }
}

// The block's shared memory after the census. A team's segment has ITEMS slots for each member.
typedef struct {
  __local u8* values;
  __local key_bits* keys;
  __local u16* origins;   // by rank: the slot that the element came from
  __local u64* segments;  // by team: the start, above the length
  __local item* exchange;
} stage;

enum { LENGTH_BITS = 9 };

// A gap after every 32 elements keeps the threads' runs in different banks.
FUNCTION u32 slot_of(u32 index) { return index + index / WARP; }

// The elements that a thread moves between global and shared memory. Neighbouring threads take neighbouring
// slots, whatever the size of the teams, so that their accesses coalesce.
typedef struct {
  u32 first_slot;
  u64 position[ITEMS];
  bool exists[ITEMS];
} errands;

FUNCTION errands find_errands(stage s, u32 team_bits) {
  const u32 first = afresh(warp_index() * (WARP * ITEMS) + index_in_warp());
  errands mine;
  mine.first_slot = slot_of(first);
  UNROLL for (int j = 0; j < ITEMS; ++j) {
    const u64 packed = s.segments[(first + j * WARP) / ITEMS >> team_bits];
    const u32 within = (first + j * WARP) & ((ITEMS << team_bits) - 1);
    mine.position[j] = (packed >> LENGTH_BITS) + within;
    mine.exists[j] = within < (u32)packed % (1u << LENGTH_BITS);
  }
  return mine;
}

FUNCTION u32 errand_slot(errands mine, int j) { return mine.first_slot + j * (WARP + 1); }

// Runs `statement` for each errand `j`, with `at` pointing at its `element` of a strided array.
#define FOR_EACH_ERRAND(mine, array, stride, statement)                                                    \
  UNROLL for (int j = 0; j < ITEMS; ++j) {                                                                 \
    __global element* at = (__global element*)((__global u8*)(array) +                                     \
                                               (i64)mine.position[j] * ((stride) * (i64)sizeof(element))); \
    if (mine.exists[j]) statement;                                                                         \
  }

FUNCTION void load_segments(stage s, u32 team_bits, span from) {
  const errands mine = find_errands(s, team_bits);
  if (STABLE && has_values(from)) {
    WITH_WIDTH(bytes_read(from),
               FOR_EACH_ERRAND(mine, from.payload, from.payload_stride,
                               FETCH((__local element*)s.values + errand_slot(mine, j), at)));
  }
  typedef key_bits element;
  FOR_EACH_ERRAND(mine, from.keys, from.key_stride, FETCH(s.keys + errand_slot(mine, j), at));
  wait_for_fetches();
}

// Each team sorts one segment, which may be empty. Slots climb as positions do, so they keep the sort stable.
FUNCTION void sort_segments(const key_order* order, stage s, u32 team_bits, u32 length) {
  const u32 first = slot_of(thread_index() * ITEMS);
  const i32 held = (i32)(length - (thread_index() & ((1u << team_bits) - 1)) * ITEMS);
  word words[ITEMS];
  UNROLL for (int j = 0; j < ITEMS; ++j) words[j] = j < held ? s.keys[first + j] : 0;
  words_of(order, words, words, ITEMS);
  item items[ITEMS];
  UNROLL for (int j = 0; j < ITEMS; ++j) items[j] = make_item(j < held ? words[j] : KEY_ONES, first + j);

  sort_team(items, 1u << team_bits, s.exchange);

  if (STABLE) {
    UNROLL for (int j = 0; j < ITEMS; ++j) s.origins[first + j] = (u16)item_position(items[j]);
  } else {
    UNROLL for (int j = 0; j < ITEMS; ++j) words[j] = item_word(items[j]);
    keys_of(order, words, ITEMS);
    UNROLL for (int j = 0; j < ITEMS; ++j) s.keys[first + j] = (key_bits)words[j];
  }
}

FUNCTION void store_segments(stage s, u32 team_bits, span to) {
  const errands mine = find_errands(s, team_bits);
  u32 origin[ITEMS];
  UNROLL for (int j = 0; j < ITEMS; ++j) origin[j] = STABLE ? s.origins[errand_slot(mine, j)] : 0;
  if (STABLE && has_payload(to)) {
    WITH_WIDTH(bytes_written(to), FOR_EACH_ERRAND(mine, to.payload, to.payload_stride,
                                                  *at = ((__local element*)s.values)[origin[j]]));
  }
  typedef key_bits element;
  FOR_EACH_ERRAND(mine, to.keys, to.key_stride, *at = s.keys[STABLE ? origin[j] : errand_slot(mine, j)]);
}

FUNCTION void run(const short_segments_arguments* a, __local u32* spare, __local segment_census* found,
                  __global key_bits* keys, __global u8* values, __global key_bits* keys_out,
                  __global u8* values_out, __global const void* offsets, __global const u64* floors,
                  __global u32* counters, __global listed_tile* entries) {
  // Group the block's segments by kind.
  if (thread_index() < SEGMENT_KINDS) found->count[thread_index()] = 0;
  if (thread_index() == 0) {
    found->descends = counters[OFFSETS_DESCEND];
    if (found->descends) found->floor = floors[block_index()];
  }
  block_barrier();
  const u32 segments =
      (u32)min(a->offsets.segments - (u64)block_index() * a->offsets.batch, (u64)a->offsets.batch);
  for (u32 i = thread_index(); i < segments; i += block_threads()) {
    const u64 length = read_segment(a, found, offsets, i).length;
    if (length == 0) continue;
    const u32 kind = kind_of(a, length);
    found->member[kind][atomic_inc(&found->count[kind])] = (u8)i;
  }
  block_barrier();

  list_long_segments(a, found, offsets, counters, entries);

  const u32 slots = slot_of(block_threads() * ITEMS);
  stage s;
  s.values = (__local u8*)(found + 1);
  s.keys = (__local key_bits*)(s.values + a->operands.value_bytes * slots);
  s.origins = (__local u16*)(s.keys + slots);
  s.segments = (__local u64*)(s.origins + slots);
  s.exchange = (__local item*)(s.segments + block_threads());
  const span inputs = whole_span(&a->operands, KEYS, keys, values);
  const span outputs = whole_span(&a->operands, KEYS_OUT, keys_out, values_out);

  // Sort as many of one kind at a time as the block has teams.
  u32 team_bits = 0;
  ROLLED for (u32 first = 0;; first += block_threads() >> team_bits) {
    for (; team_bits < a->team_sizes && first >= found->count[team_bits]; ++team_bits) first = 0;
    block_barrier();
    if (team_bits == a->team_sizes) break;
    const u32 i = first + (thread_index() >> team_bits);
    segment mine = {0, 0};
    if (i < found->count[team_bits]) mine = read_segment(a, found, offsets, found->member[team_bits][i]);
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
