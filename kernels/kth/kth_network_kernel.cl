// A team of threads sorts each half of a short lane in registers. The halves are never merged: a search along
// their merge path finds each entry. An index needs WITH_POSITIONS.

#pragma parameters KEY_BYTES WITH_POSITIONS AS_DOUBLE ITEMS

#include "kernels/base/packs.cl"
#include "kernels/kth/entries.cl"
#include "kernels/warp/team_sort.cl"

// The sorted halves of a lane, within the block's items.
typedef struct {
  __local const item* tile;
  u32 first;
} sorted_halves;

FUNCTION item item_in_halves(sorted_halves halves, u32 index) {
  return read_item(halves.tile + padded_slot(halves.first + index));
}

#pragma instantiate "kernels/thread/merge.cl" with INDEX = u32, ELEMENT = item, RUNS = sorted_halves, \
                                                   READ = item_in_halves, LESS = item_less, CHOOSE = choose

// Loads this thread's items. The `members` threads that share half a lane take its keys in turns, four at a
// time where vector loads are possible, and otherwise one.
FUNCTION void load_half(item* items, const kth_network_arguments* a, __global const key_bits* keys,
                        u32 members, u32 member) {
  const u32 length = task_length(&a->task), start = (member & members) * ITEMS, turn = member & (members - 1);
  const bool in_vectors =
      KEY_BYTES <= WIDEST_IN_VECTOR && a->in_vectors && is_aligned((__global const u8*)keys, 4 * KEY_BYTES);
  const u32 first = start + (in_vectors ? 4 * turn : turn), step = in_vectors ? 1 : members;
  word words[ITEMS];
  if (in_vectors) {
    UNROLL for (int j = 0; j < ITEMS; j += 4) {
      const pack four =
          load_pack((__global const u8*)(keys + min(first + j * members, length - 4)), 4 * KEY_BYTES);
      UNROLL for (int i = 0; i < 4; ++i) words[j + i] = element_at(four, i, KEY_BYTES, 4).limb[0];
    }
  } else {
    const i64 stride = a->task.shape.axis[0].stride[KTH_KEYS];
    keys += first * stride;
    UNROLL for (int j = 0; j < ITEMS; ++j, keys += members * stride) {
      words[j] = first + j * members < length ? *keys : 0;
    }
  }
  task_words(&a->task, words, ITEMS);
  if (length != (u32)ITEMS << a->team_bits) {
    UNROLL for (int j = 0; j < ITEMS; ++j) {
      words[j] = first + j / 4 * 4 * members + j % 4 * step < length ? words[j] : KEY_ONES;
    }
  }
  UNROLL for (int j = 0; j < ITEMS; ++j) {
    items[j] = make_item(words[j], first + j / 4 * 4 * members + j % 4 * step);
  }
}

// How many of the sorted items from `first` to `end` are not NaN.
FUNCTION u32 numbers_in_half(const kth_task* task, sorted_halves halves, u32 first, u32 end) {
  const word last = last_number(task);
  u32 found = !minds_nans(task) || item_word(item_in_halves(halves, end - 1)) <= last ? end : first;
  BISECT(u32, found, end, item_word(item_in_halves(halves, probe)) <= last);
  return found - first;
}

typedef struct {
  __global const key_bits* keys;
  __global const void* k;
  __global void* out;
  __global void* indices_out;
} kth_network_buffers;

FUNCTION void write_entry(const kth_task* task, kth_network_buffers buffers, sorted_halves halves, u32 middle,
                          u64 lane, u32 entry) {
  const u32 end = task_length(task);
  item found, next;
  if (WITH_POSITIONS) {
    merge_cursor at = start_merge(halves, 0, middle, end, rank_of_k(task, buffers.k, lane));
    merge_next(halves, &at, middle, end, &found);
    write_kth_value(task, buffers.keys, buffers.out, buffers.indices_out, lane, item_position(found));
  } else {
    const u32 numbers = numbers_in_half(task, halves, 0, middle) + numbers_in_half(task, halves, middle, end);
    const wanted_rank wanted = rank_of_quantile(task, entry, max(numbers, 1u));
    merge_cursor at = start_merge(halves, 0, middle, end, wanted.rank);
    merge_next(halves, &at, middle, end, &found);
    next = found;
    if (wanted.weight != 0) merge_next(halves, &at, middle, end, &next);
    write_quantile(task, buffers.out, lane, entry, numbers, wanted, item_word(found), item_word(next));
  }
}

FUNCTION void run(const kth_network_arguments* a, kth_network_buffers buffers, __local u32* exchange,
                  __local item* tile) {
  const kth_task* task = &a->task;
  const u32 team = 1u << a->team_bits, members = (team + 1) / 2, teams = block_threads() >> a->team_bits;
  const u64 first_lane = (u64)block_index() * teams;

  // Sort the halves. A team of one thread has only the first.
  const u64 own_lane = min(first_lane + (thread_index() >> a->team_bits), a->lanes - 1);
  item items[ITEMS];
  load_half(items, a, buffers.keys + locate_lane(&task->shape, own_lane).of[KTH_KEYS], members,
            thread_index() & (team - 1));
  sort_team(items, members, tile);
  UNROLL for (int j = 0; j < ITEMS; ++j) tile[padded_slot(thread_index() * ITEMS) + j] = items[j];
  block_barrier();

  // One thread finds each entry of each lane. These jobs go to the block's first threads, so that few warps
  // run the search.
  ROLLED for (u32 job = thread_index(); job < teams * task->entries; job += block_threads()) {
    const u32 own_team = job & (teams - 1);
    const sorted_halves halves = {tile, own_team * team * ITEMS};
    if (first_lane + own_team < a->lanes) {
      write_entry(task, buffers, halves, min(members * ITEMS, task_length(task)), first_lane + own_team,
                  job >> (31 - clz(teams)));
    }
  }
}
