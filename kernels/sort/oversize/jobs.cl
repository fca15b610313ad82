// Lists the buckets that exceed a tile, and hands out their jobs; see oversize.h.

#include "kernels/block/wait.cl"
#include "kernels/sort/merge_passes.cl"
#include "kernels/sort/oversize/oversize.h"

FUNCTION __global oversize_part* tile_parts(__global oversize_lists* lists) {
  return (__global oversize_part*)(lists + 1);
}

FUNCTION __global oversize_part* stretch_parts(__global oversize_lists* lists) {
  return tile_parts(lists) + lists->limits.tile_room;
}

FUNCTION u32 parts_of(u64 length, u32 part_length) { return (u32)((length - 1) / part_length) + 1; }

// The threads of one block must call it.
FUNCTION void clear_lists(__global oversize_lists* lists, oversize_limits limits) {
  ROLLED for (u32 level = thread_index(); level < MAX_LEVELS; level += block_threads()) {
    lists->tiles.tickets[level] = lists->stretches.tickets[level] = 0;
  }
  if (thread_index() != 0) return;
  lists->limits = limits;
  lists->tiles.parts = lists->tiles.levels = lists->stretches.parts = lists->stretches.levels = 0;
}

FUNCTION void list_parts(__global job_list* list, __global oversize_part* parts, oversize_part part,
                         u32 count) {
  part.count = count;
  parts += atomic_add(&list->parts, count);
  ROLLED for (u32 i = 0; i < count; ++i) {
    part.index = i;
    parts[i] = part;
  }
}

FUNCTION void list_if_oversize(__global oversize_lists* lists, u32 lane, u64 start, u64 length) {
  if (length <= lists->limits.longest_unlisted) return;
  const oversize_part part = {start, length, lane, 0, 0, 0};
  const bool is_long = length > lists->limits.longest_merged;
  if (is_long || lists->limits.radix_takes_all) {
    list_parts(&lists->stretches, stretch_parts(lists), part,
               stretches_of(length, lists->limits.least_stretch, lists->limits.most_stretches));
  }
  if (is_long) {
    atomic_max(&lists->stretches.levels, (u32)MAX_LEVELS);
  } else {
    list_parts(&lists->tiles, tile_parts(lists), part, parts_of(length, lists->limits.tile));
    atomic_max(&lists->tiles.levels, 1 + merge_passes(length, lists->limits.tile));
  }
}

FUNCTION bool has_radix_jobs(__global const oversize_lists* lists) { return lists->stretches.levels != 0; }

FUNCTION bool has_merge_jobs(__global const oversize_lists* lists) {
  return (lists->tiles.parts != 0) & !((lists->limits.radix_takes_all != 0) & has_radix_jobs(lists));
}

typedef struct {
  bool exists;  // false once a launch's jobs are all taken
  u32 level;
  u32 first_part;      // of the bucket, in the list. Its `done` is the one that counts.
  oversize_part part;  // without `done`
} job_ticket;

// The list must not be empty. There must have been a barrier since `exchange` was last read, and it is one.
// The block's last thread takes the ticket, so that the first can meanwhile signal the end of the job before.
FUNCTION job_ticket take_job(__global job_list* list, __global const oversize_part* parts, level_range levels,
                             __local u32* exchange) {
  if (thread_index() + 1 == block_threads()) {
    const u32 listed = list->parts, end = min(levels.end, list->levels);
    const u32 ticket = atomic_inc(&list->tickets[levels.first]);
    const u32 number = ticket % listed, level = levels.first + ticket / listed;
    __global const oversize_part* part = parts + number;
    exchange[0] = level < end;
    exchange[1] = level;
    exchange[2] = number - part->index;
    exchange[3] = (u32)(part->bucket_start >> 32);
    exchange[4] = (u32)part->bucket_start;
    exchange[5] = (u32)(part->bucket_length >> 32);
    exchange[6] = (u32)part->bucket_length;
    exchange[7] = part->lane;
    exchange[8] = part->index;
    exchange[9] = part->count;
  }
  block_barrier();
#if FRAGILE_BARRIERS  // PoCL 7 would repeat a plain load after later barriers, when `exchange` has changed.
  volatile __local const u32* taken = exchange;
#else
  __local const u32* taken = exchange;
#endif
  const job_ticket job = {
      taken[0] != 0,
      taken[1],
      taken[2],
      {upsample(taken[3], taken[4]), upsample(taken[5], taken[6]), taken[7], taken[8], taken[9], 0}};
  block_barrier();
  return job;
}
