// Merge sorts the buckets that exceed a tile; see oversize.h. A job on level 0 sorts a tile, and a job on
// each later level makes one tile of a merge pass. Each block may first sort an ordinary bucket, as
// `block_sort` does, which saves small sorts a launch.

#pragma parameters KEY_BYTES WITH_POSITIONS ITEMS AS_DOUBLE

#include "kernels/block/tile_io.cl"
#include "kernels/block/tile_sort.cl"
#include "kernels/sort/lanes.cl"
#include "kernels/sort/merged_tile.cl"
#include "kernels/sort/on_chip/buckets.cl"
#include "kernels/sort/oversize/jobs.cl"

// A bucket goes back and forth between two *sides*: `keys` and `values`, and `other_keys` and `other_values`.
// Both have the strides of KEYS and VALUES, and one of them may be the outputs' memory.
typedef struct {
  __global key_bits* keys;  // where partitioning left the buckets: as words, unless WITH_POSITIONS
  __global u8* values;
  __global key_bits* other_keys;
  __global u8* other_values;
  __global key_bits* keys_out;
  __global u8* payload_out;
  __global const u64* bucket_ends;
  __global oversize_lists* oversize;
} oversize_merge_buffers;

typedef struct {
  u32 lane;
  u32 count;  // 0 if the bucket needs fewer levels
  u32 level;
  u32 passes_left;  // after this job
  u32 awaited;      // the bucket's jobs on earlier levels
  run_pair pair;  // Its start counts from that of the lane. On level 0, only the tile's place in it matters.
  __global u32* done;
} tile_job;

FUNCTION tile_job own_job(const oversize_merge_arguments* a, __global const u64* bucket_ends) {
  const key_span mine = keys_of_block(&a->sort, bucket_ends, block_threads() * ITEMS);
  const tile_job job = {
      bucket_of_block() >> a->sort.bucket_bits, (u32)mine.length, 0, 0, 0, {mine.start, 0, 0, 0}, 0};
  return job;
}

FUNCTION tile_job listed_job(__global oversize_lists* lists, job_ticket ticket) {
  const u32 tile = block_threads() * ITEMS;
  const oversize_part part = ticket.part;
  const u32 passes = merge_passes(part.bucket_length, tile);
  tile_job job;
  job.lane = part.lane;
  job.count = ticket.level <= passes ? (u32)min(part.bucket_length - (u64)part.index * tile, (u64)tile) : 0;
  job.level = ticket.level;
  job.passes_left = passes - ticket.level;
  job.awaited = ticket.level * part.count;
  job.pair = pair_of_tile(part.bucket_length, tile, part.index, max(ticket.level, 1u) - 1);
  job.pair.start += part.bucket_start;
  job.done = &tile_parts(lists)[ticket.first_part].done;
  return job;
}

FUNCTION records side_of_lane(const oversize_merge_arguments* a, oversize_merge_buffers buffers, u32 lane,
                              bool first) {
  return lane_records(&a->sort.operands, KEYS, lane, first ? buffers.keys : buffers.other_keys,
                      first ? buffers.values : buffers.other_values);
}

// The last pass writes the outputs, so the passes alternate in such a way that it reads from a side that is
// not the outputs' memory.
FUNCTION records job_destination(const oversize_merge_arguments* a, oversize_merge_buffers buffers,
                                 tile_job job) {
  const records out =
      lane_records(&a->sort.operands, KEYS_OUT, job.lane, buffers.keys_out, buffers.payload_out);
  return records_after(
      job.passes_left == 0 ? out : side_of_lane(a, buffers, job.lane, job.passes_left % 2 == a->starts_odd),
      job.pair.start + job.pair.skipped);
}

FUNCTION void run_sort_job(const oversize_merge_arguments* a, oversize_merge_buffers buffers, tile_job job,
                           __local u32* exchange, __local u8* shared) {
  const key_order* order = &a->sort.operands.order;
  const u64 start = job.pair.start + job.pair.skipped;
  word words[ITEMS];
  const bool lossy =
      load_tile(order, !WITH_POSITIONS, words, records_after(side_of_lane(a, buffers, job.lane, true), start),
                job.count, exchange);
  sort_tile(words, job.count, shared, exchange);
  job.lane = afresh(job.lane);
  store_tile(order, lossy, shared, job.count, records_after(side_of_lane(a, buffers, job.lane, true), start),
             job_destination(a, buffers, job));
}

FUNCTION void run_merge_job(const oversize_merge_arguments* a, oversize_merge_buffers buffers, tile_job job,
                            __local u8* shared) {
  const key_order* order = &a->sort.operands.order;
  const records runs =
      records_after(side_of_lane(a, buffers, job.lane, job.passes_left % 2 != a->starts_odd), job.pair.start);
  __local u64* paths = (__local u64*)shared;
  await_counter(job.done, job.awaited);
  find_tile_paths(order, runs, job.pair, job.count, paths);
  block_barrier();
  merge_tile(order, runs, job.pair, job.count, paths, job_destination(a, buffers, job), shared);
}

enum { WAITS_ITSELF };

FUNCTION void run(const oversize_merge_arguments* a, oversize_merge_buffers buffers, __local u32* exchange,
                  __local u8* shared) {
  // If the previous launch is `block_sort`, this one need not wait for it, since they touch different
  // buckets. Nor need `oversize_radix` wait for this one.
  if (!a->follows_block_sort) wait_for_previous_launch();
  if (a->precedes_radix) release_next_launch();
  const bool has_jobs = has_merge_jobs(buffers.oversize);

  // Sort the block's own bucket. Under FRAGILE_BARRIERS a second inlined tile sort would take too long to
  // compile.
  if (!FRAGILE_BARRIERS && SPECIALIZED(SORTS_BUCKETS, a->sorts_buckets)) {
    const tile_job own = own_job(a, buffers.bucket_ends);
    if (own.count != 0) run_sort_job(a, buffers, own, exchange, shared);
    if (has_jobs) block_barrier();
  }

  // Take jobs until none is left. Under FRAGILE_BARRIERS this loop cannot be compiled, so the planner
  // launches a block for each job.
  while (has_jobs) {
    const job_ticket ticket =
        take_job(&buffers.oversize->tiles, tile_parts(buffers.oversize), a->levels, exchange);
    if (!ticket.exists) break;
    const tile_job job = listed_job(buffers.oversize, ticket);
    if (job.count != 0 && job.level == 0)
      run_sort_job(a, buffers, job, exchange, shared);
    else if (job.count != 0)
      run_merge_job(a, buffers, job, shared);
    // The threads may have parted over the tile's end. Unless they meet here, ptxas 13.0 can let each part
    // update the warp's one copy of the counter's address.
    if (HAS_PTX) block_barrier();
    signal_counter(job.count != 0 && job.passes_left != 0 ? job.done : 0);
    if (FRAGILE_BARRIERS) break;
  }

  // Later launches wait only for this one, so it must not end before `block_sort` has.
  if (a->follows_block_sort && block_index() == 0) wait_for_previous_launch();
}
