// How a team of threads holds the keys of a short segment, and finds the few that may be among its first k.

#pragma parameters KEY_BYTES AS_DOUBLE

#include "kernels/base/packs.cl"
#include "kernels/select/segmented/segment_top_k.h"

#pragma instantiate "kernels/order/items.cl" with WITH_POSITIONS = 1

// Is added to the position of a key that is not valid.
enum { DROPPED = 0x8000 };

// Neighbouring members of a team load neighbouring keys. All items differ. An
// invalid key, or a place past the segment's end, has the greatest word and a position of at least `length`,
// and so comes after all valid keys.
FUNCTION void load_team(item* items, const segment_selection* s, __global const key_bits* keys,
                        __global const u8* valid, u64 start, u32 length, u32 team, const int count) {
  const u32 member = thread_index() & (team - 1);
  word words[PRUNED_KEYS];
  u32 positions[PRUNED_KEYS];
  UNROLL for (int j = 0; j < count; ++j) positions[j] = member + j * team;
  __global const u8* key = (__global const u8*)(keys + (i64)(start + member) * s->key_stride);
  const i64 step = team * s->key_stride * KEY_BYTES;
  UNROLL for (int j = 0; j < count; ++j, key += step) {
    words[j] = positions[j] < length ? *(__global const key_bits*)key : 0;
  }
  if (s->has_valid) {
    valid += (i64)(start + member) * s->valid_stride;
    UNROLL for (int j = 0; j < count; ++j, valid += team * s->valid_stride) {
      positions[j] += (positions[j] < length ? *valid : 0) == 0 ? DROPPED : 0;
    }
  }
  words_of(&s->order, words, words, count);
  UNROLL for (int j = 0; j < count; ++j) {
    items[j] = make_item(positions[j] < length ? words[j] : KEY_ONES, positions[j]);
  }
}

FUNCTION u32 count_if_less(u32 count, item a, item b) {
#if HAS_PTX
  if (AS_DOUBLE) {  // The compiler would take an instruction more.
    asm("{ .reg .pred p; setp.lt.f64 p, %1, %2; @p add.u32 %0, %0, 1; }"
        : "+r"(count)
        : "d"(as_double(top_limbs(a))), "d"(as_double(top_limbs(b))));
    return count;
  }
#endif
  return count + item_less(a, b);
}

// How many items of a list come before this one. The list is aligned, and padded to a multiple of
// COUNTED_ITEMS.
FUNCTION u32 count_less(__local const item* list, u32 count, item than) {
  u32 less = 0;
  ROLLED for (__local const item* end = list + count; list < end; list += COUNTED_ITEMS) {
    item some[COUNTED_ITEMS];
    UNROLL for (int j = 0; j < COUNTED_ITEMS; j += 2) {
      if (LIMBS == 2) {
        const pack both = load_shared_pack((__local const u8*)(list + j), 16);
        some[j] = item_of_bits(bits_in(both));
        some[j + 1] = item_of_bits(upsample(both.limb[3], both.limb[2]));
      } else {
        some[j] = list[j];
        some[j + 1] = list[j + 1];
      }
    }
    UNROLL for (int j = 0; j < COUNTED_ITEMS; ++j) less = count_if_less(less, some[j], than);
  }
  return less;
}

// Lists the *candidates* of a team of 2^kind threads, and returns how many there are.
// Each thread's *leader* is the first of its items. The candidates are the items up to the k-th leader: they
// are at least k, and only k threads hold any. It has barriers.
FUNCTION u32 prune_team(__local item* candidates, const item* items, u32 kind, u32 k, top_k_teams_layout at,
                        __local u8* shared) {
  const u32 team = thread_index() >> kind, member = thread_index() - (team << kind);
  __local item* leaders = (__local item*)(shared + at.leaders);
  __local item* bound = (__local item*)(shared + at.bounds) + team;
  __local u32* count = (__local u32*)(shared + at.counts) + team;
  item leader = items[0];
  UNROLL for (int j = 1; j < PRUNED_KEYS; ++j) leader = lesser_or_greater(leader, items[j], false);
  leaders[thread_index()] = leader;
  block_barrier();
  if (count_less(leaders + (team << kind), 1u << kind, leader) == k - 1) {
    ++leader.limb[0];  // The bound has the next position, which lets the leader itself pass.
    *bound = leader;
    *count = 0;
  }
  block_barrier();

  const item limit = read_item(bound);
  u32 own = 0;
  UNROLL for (int j = 0; j < PRUNED_KEYS; ++j) own = count_if_less(own, items[j], limit);
  __local item* next = candidates + (own != 0 ? atomic_add(count, own) : 0);
  UNROLL for (int j = 0; j < PRUNED_KEYS; ++j) {
    if (item_less(items[j], limit)) *next++ = items[j];
  }
  block_barrier();
  const u32 listed = *count;
  if (member < COUNTED_ITEMS) candidates[listed + member] = limit;
  block_barrier();
  return listed;
}
