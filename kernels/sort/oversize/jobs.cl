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

FUNCTION u32 stretch_of_bucket(__global const oversize_lists* lists, u64 length) {
  return stretch_length(length, lists->limits.least_stretch, lists->limits.most_stretches);
}

// Exactly the first MAX_LEVELS threads of one block must call it.
FUNCTION void clear_lists(__global oversize_lists* lists, oversize_limits limits) {
  lists->tiles.tickets[thread_index()] = lists->stretches.tickets[thread_index()] = 0;
  if (thread_index() != 0) return;
  lists->limits = limits;
  lists->tiles.parts = lists->tiles.levels = lists->stretches.parts = 0;
  lists->stretches.levels = MAX_LEVELS;
}

FUNCTION void list_parts(__global job_list* list, __global oversize_part* parts, oversize_part part,
                         u32 part_length) {
  const u32 count = parts_of(part.bucket_length, part_length);
  parts += atomic_add(&list->parts, count);
  ROLLED for (u32 i = 0; i < count; ++i) {
    part.index = i;
    parts[i] = part;
  }
}

FUNCTION void list_if_oversize(__global oversize_lists* lists, u32 lane, u64 start, u64 length) {
  if (length <= lists->limits.longest_unlisted) return;
  const oversize_part part = {start, length, lane, 0, 0, 0};
  if (length > lists->limits.longest_merged) {
    list_parts(&lists->stretches, stretch_parts(lists), part, stretch_of_bucket(lists, length));
  } else {
    list_parts(&lists->tiles, tile_parts(lists), part, lists->limits.tile);
    atomic_max(&lists->tiles.levels, 1 + merge_passes(length, lists->limits.tile));
  }
}

typedef struct {
  bool exists;  // false once a launch's jobs are all taken
  u32 number;   // of its part in the list
  u32 level;
} job_ticket;

// It is a barrier.
FUNCTION job_ticket take_job(__global job_list* list, level_range levels, __local u32* exchange) {
  const u32 parts = list->parts;
  block_barrier();
  if (thread_index() == 0) exchange[0] = parts == 0 ? 0 : atomic_inc(&list->tickets[levels.first]);
  block_barrier();
  job_ticket job;
  job.number = exchange[0] % max(parts, 1u);
  job.level = levels.first + exchange[0] / max(parts, 1u);
  job.exists = parts != 0 && job.level < min(levels.end, list->levels);
  return job;
}

// Its `done` is left out, since other blocks are counting there.
FUNCTION oversize_part part_of_job(__global const oversize_part* parts, job_ticket job) {
  __global const oversize_part* listed = parts + job.number;
  const oversize_part part = {listed->bucket_start, listed->bucket_length, listed->lane, listed->index, 0, 0};
  return part;
}

FUNCTION __global u32* jobs_done(__global oversize_part* parts, job_ticket job) {
  return &parts[job.number - parts[job.number].index].done;
}
