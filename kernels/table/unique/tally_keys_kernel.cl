// Counts a block's share of the keys in a tally of its own, and adds that to the tally of all; see unique.h.

#pragma parameters KEY_BYTES ITEMS

#include "kernels/block/stripes.cl"
#include "kernels/block/vote.cl"
#include "kernels/table/rows.cl"
#include "kernels/table/unique/tally.cl"

#pragma instantiate "kernels/block/scan.cl" as u32 with NUMBER = u32

enum { NO_SLOT = 1 << 30 };

// Reads what other threads may be changing with atomics. In PTX a volatile load is such an atomic.
#if HAS_PTX
#define PEEK(space, address) (*(volatile space u32*)(address))
#else
#define PEEK(space, address) atomic_or(address, 0u)
#endif

// Defines a function that finds a tag's slot or claims an empty one, and returns NO_SLOT on an overflow.
// OpenCL 1.2 has atomics of 32 bits only, so a wider tag claims one half after the other. A half is set only
// once, and so all threads with one tag pass over the same slots and settle on the same one.
#define DEFINE_CLAIM(name, space)                                                         \
  FUNCTION u32 name(space u32* halves, u32 slot_bits, word tag) {                         \
    u32 slot = home_slot(tag, slot_bits);                                                 \
    ROLLED for (u32 probes = can_be_kept(tag) ? MOST_PROBES : 0; probes != 0; --probes) { \
      bool matches = true;                                                                \
      UNROLL for (int i = 0; i < TAG_HALVES; ++i) {                                       \
        space u32* place = halves + slot * TAG_HALVES + i;                                \
        u32 held = matches ? PEEK(space, place) : 0;                                      \
        if (matches && held == 0) held = atomic_cmpxchg(place, 0u, tag_half(tag, i));     \
        matches = matches && (held == 0 || held == tag_half(tag, i));                     \
      }                                                                                   \
      if (matches) return slot;                                                           \
      slot = next_slot(tag, slot, slot_bits);                                             \
    }                                                                                     \
    return NO_SLOT;                                                                       \
  }
DEFINE_CLAIM(claim_own_slot, __local)
DEFINE_CLAIM(claim_common_slot, __global)

typedef struct {
  __local u32* halves;
  __local u32* counts;
  __local u32* firsts;
} own_tally;

// Whether the slot holds this tag. It may say no while another thread is still writing the tag.
FUNCTION bool is_in_slot(own_tally own, u32 slot, word tag) {
#if HAS_PTX
  return ((volatile __local word*)own.halves)[slot] == tag && can_be_kept(tag);
#else
  bool found = can_be_kept(tag);
  for (int i = 0; i < TAG_HALVES; ++i)
    found &= PEEK(__local, own.halves + slot * TAG_HALVES + i) == tag_half(tag, i);
  return found;
#endif
}

FUNCTION void note_position(own_tally own, u32 slot, u32 position) {
  if (PEEK(__local, own.firsts + slot) < ~position) atomic_max(own.firsts + slot, ~position);
}

// The vote makes a warp converge again after its threads have probed different numbers of slots. Without
// sub-groups, each thread decides for itself.
FUNCTION bool any_of_warp(bool vote) {
#if HAS_SUBGROUPS
  return subgroup_ballot(vote) != 0;
#else
  return vote;
#endif
}

// Counts this thread's keys of a tile, and returns whether the tally had room for them.
FUNCTION bool tally_tile(const tally_arguments* a, own_tally own, __global const key_bits* keys, u32 start,
                         u32 count) {
  const key_order* order = &a->operands.order;
  const i64 stride = a->operands.key_stride;
  word words[ITEMS];
  load_stripe(words, keys + start * stride, stride, count);
  words_of(order, words, words, ITEMS);

  // Most keys are in their home slots already.
  const stripe mine = stripe_of(count);
  u32 slots[ITEMS];
  u32 strays = 0;
  UNROLL for (int j = 0; j < ITEMS; ++j) {
    slots[j] = home_slot(flip_tag(words[j]), a->slot_bits);
    if (!is_in_slot(own, slots[j], flip_tag(words[j]))) strays |= 1u << j;
  }
  const u32 held = (1u << min(max(mine.left + WARP - 1, 0) / WARP, (i32)ITEMS)) - 1;
  const u32 settled = held & ~strays;
  UNROLL for (int j = 0; j < ITEMS; ++j) {
    if (settled >> j & 1) atomic_inc(own.counts + slots[j]);
  }
  if (a->keeps_firsts) {
    UNROLL for (int j = 0; j < ITEMS; ++j) {
      if (settled >> j & 1) note_position(own, slots[j], start + index_of(mine, j));
    }
  }

  // The others are read again, as registers cannot be indexed.
  strays &= held;
  bool overflows = false;
  while (any_of_warp(strays != 0) && !any_of_warp(overflows)) {
    if (strays == 0) continue;
    const u32 position = start + index_of(mine, (int)popcount(~strays & (strays - 1)));
    strays &= strays - 1;
    const u32 slot =
        claim_own_slot(own.halves, a->slot_bits, flip_tag(word_of(order, keys[position * stride])));
    overflows = slot == NO_SLOT;
    if (!overflows) atomic_inc(own.counts + slot);
    if (!overflows && a->keeps_firsts) note_position(own, slot, position);
  }
  return !any_of_warp(overflows);
}

// Whether a tile has too many distinct keys for a tally, which is quicker to learn than by filling one. Each
// key sets a bit by its hash, so the bits that are set are no more than the distinct keys. `bits` has a u32
// for each slot, and is clear before and after. It has barriers.
FUNCTION bool must_overflow(const tally_arguments* a, __local u32* bits, __global const key_bits* tile,
                            u32 count, __local u32* exchange) {
  word words[ITEMS];
  load_stripe(words, tile, a->operands.key_stride, count);
  words_of(&a->operands.order, words, words, ITEMS);
  const stripe mine = stripe_of(count);
  u32 distinct = 0;
  UNROLL for (int j = 0; j < ITEMS; ++j) {
    const u32 place = home_slot(words[j], a->slot_bits + 5), bit = 1u << place % 32;
    if (holds(mine, j) && (PEEK(__local, bits + place / 32) & bit) == 0)
      distinct += (atomic_or(bits + place / 32, bit) & bit) == 0;
  }
  distinct = block_sum_u32(distinct, exchange);
  for (u32 i = thread_index(); i >> a->slot_bits == 0; i += block_threads()) bits[i] = 0;
  block_barrier();
  return distinct > 3u << (a->slot_bits - 2);
}

// Adds one slot of the block's tally to the global one, and returns false on an overflow. The first block to
// add a word also lists it.
FUNCTION bool add_slot(const tally_arguments* a, own_tally own, u32 slot, __global tally_header* header) {
  const whole_tally all = tally_after(a, header);
  const word tag = ((__local word*)own.halves)[slot];
  const u32 common = claim_common_slot((__global u32*)all.tags, a->slot_bits, tag);
  if (common == NO_SLOT) return false;
  if (a->keeps_firsts) atomic_max(all.firsts + common, own.firsts[slot]);
  if (atomic_add(all.counts + common, own.counts[slot]) == 0)
    all.listed[atomic_inc(&header->distinct)] = flip_tag(tag);
  return true;
}

typedef struct {
  __global const key_bits* keys;
  __global const void* lengths;
  __global tally_header* tally;
} tally_keys_buffers;

// There are fewer than 2^31 keys.
FUNCTION void run(const tally_arguments* a, tally_keys_buffers buffers, __local u32* exchange,
                  __local u32* shared) {
  const tally_layout at = lay_out_tally(a->slot_bits, sizeof(word), a->keeps_firsts);
  const own_tally own = {shared, shared + at.counts / 4, shared + at.firsts / 4};
  const u32 length = (u32)count_rows(a->operands.rows, buffers.lengths);
  for (u32 i = thread_index(); i < at.shared_bytes / 4; i += block_threads()) shared[i] = 0;
  block_barrier();

  // Count tile after tile. Once the tally is full, each warp soon meets a key that does not fit, and stops.
  const u32 tile = block_threads() * ITEMS;
  const u32 first = min(block_index() * tile, length);
  bool fits = !must_overflow(a, own.counts, buffers.keys + first * a->operands.key_stride,
                             min(length - first, tile), exchange);
  for (u32 start = first; fits && start < length; start += grid_blocks() * tile)
    fits = tally_tile(a, own, buffers.keys, start, min(length - start, tile));
  fits = !block_any(!fits, exchange);

  // Add the counts to those of the other blocks.
  for (u32 slot = thread_index(); fits && slot >> a->slot_bits == 0; slot += block_threads()) {
    if (own.counts[slot] != 0) fits = add_slot(a, own, slot, buffers.tally);
  }
  if (block_any(!fits, exchange) && thread_index() == 0)
    atomic_max((__global u32*)&buffers.tally->unsorted, length);
}
