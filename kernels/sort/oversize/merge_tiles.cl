// The jobs on the tiles of oversize buckets; see oversize.h. Level 0 sorts a tile, and level p + 1 makes a
// tile of merge pass p. Both only compare, so their time does not depend on the keys. Their shared memory is
// that of `sort_tile`.

#pragma parameters KEY_BYTES WITH_POSITIONS AS_DOUBLE ITEMS

#include "kernels/block/tile_io.cl"
#include "kernels/block/tile_merge.cl"
#include "kernels/sort/lanes.cl"
#include "kernels/sort/oversize/jobs.cl"
#include "kernels/sort/stored_runs.cl"

#pragma instantiate "kernels/base/number_words.cl" as path with NUMBER = u64

// The places between which a bucket goes back and forth. The first two have the strides of KEYS and VALUES,
// and one of them may be the outputs' memory.
typedef struct {
  __global key_bits* keys;  // where partitioning left it
  __global u8* values;
  __global key_bits* other_keys;
  __global u8* other_values;
  __global key_bits* keys_out;
  __global u8* payload_out;
  u32 starts_odd;  // whether it lies in the first place when it has an odd number of passes to go
} bucket_places;

// All that follows from a ticket. A job whose bucket needs fewer levels has no keys, which stands in for
// branches around barriers.
typedef struct {
  oversize_part part;
  u32 count;
  u32 passes_left;  // after this job
  bool merges;
  run_pair pair;  // if it merges
} tile_job;

FUNCTION tile_job tile_job_of(__global oversize_lists* lists, job_ticket ticket) {
  const u32 capacity = block_threads() * ITEMS;
  tile_job job;
  job.part = part_of_job(tile_parts(lists), ticket);
  const u32 passes = passes_of_bucket(lists, job.part.bucket_length);
  const bool needed = ticket.level <= passes;
  job.count = needed ? (u32)min(job.part.bucket_length - (u64)job.part.index * capacity, (u64)capacity) : 0;
  job.passes_left = needed ? passes - ticket.level : 0;
  job.merges = needed && ticket.level != 0;
  job.pair =
      pair_of_tile(job.part.bucket_length, capacity, job.part.index, job.merges ? ticket.level - 1 : 0);
  return job;
}

FUNCTION records bucket_side(const sort_operands* operands, bucket_places at, tile_job job,
                             bool first_place) {
  return records_after(lane_records(operands, KEYS, job.part.lane, first_place ? at.keys : at.other_keys,
                                    first_place ? at.values : at.other_values),
                       job.part.bucket_start);
}

// Where a job's pair of runs starts, or its tile if it does not merge.
FUNCTION records job_source(const sort_operands* operands, bucket_places at, tile_job job) {
  return records_after(bucket_side(operands, at, job, !job.merges || job.passes_left % 2 != at.starts_odd),
                       job.pair.start + (job.merges ? 0 : job.pair.skipped));
}

FUNCTION records job_destination(const sort_operands* operands, bucket_places at, tile_job job) {
  const records out = records_after(
      lane_records(operands, KEYS_OUT, job.part.lane, at.keys_out, at.payload_out), job.part.bucket_start);
  return records_after(
      job.passes_left == 0 ? out : bucket_side(operands, at, job, job.passes_left % 2 == at.starts_odd),
      job.pair.start + job.pair.skipped);
}

// The merge paths at the tile's two ends lie in these words of `exchange`, which no vote or ticket uses.
enum { FIRST_PATH = 2, SECOND_PATH = 4 };

FUNCTION tile_gap gap_of_job(tile_job job, __local const u32* exchange) {
  const u64 path = get_number_path(exchange + FIRST_PATH, 1);
  tile_gap gap = {(u32)(get_number_path(exchange + SECOND_PATH, 1) - path), 0};
  if (job.merges) gap.length = (i64)gap_between_runs(job.pair, path, gap.first_piece);
  return gap;
}

// Makes the items of a tile that lies in two pieces, and pads their last window. Returns what `load_tile`
// does.
FUNCTION bool load_items(const key_order* order, bool reads_words, __local item* tile, records from,
                         u32 count, tile_gap gap, __local u32* exchange) {
  const stripe mine = stripe_of(count);
  word words[ITEMS];
  UNROLL for (int j = 0; j < ITEMS; ++j) {
    const i64 at = index_of(mine, j) + skipped_before(gap, index_of(mine, j));
    words[j] = holds(mine, j) ? from.keys[at * from.key_stride] : 0;
  }
  const bool loses_bits = WITH_POSITIONS && any_loses_bits(order, words, ITEMS);
  if (!reads_words) words_of(order, words, words, ITEMS);
  UNROLL for (int j = 0; j < ITEMS; ++j) {
    tile[index_of(mine, j)] = choose(holds(mine, j), make_item(words[j], index_of(mine, j)), last_item());
  }
  return block_any(loses_bits, exchange);
}

FUNCTION void run_tile_job(const sort_operands* operands, bucket_places at, __global oversize_lists* lists,
                           job_ticket ticket, __local void* shared, __local u32* exchange) {
  tile_job job = tile_job_of(lists, ticket);
  const u32 tiles = parts_of(job.part.bucket_length, block_threads() * ITEMS);
  await_counter(jobs_done(tile_parts(lists), ticket), job.merges ? ticket.level * tiles : 0);

  // Find the keys. To merge, one thread searches for each end of the tile.
  records from = job_source(operands, at, job);
  if (thread_index() < 2) {
    const u64 merged = job.pair.skipped + thread_index() * job.count;
    put_number_path(exchange + (thread_index() == 0 ? FIRST_PATH : SECOND_PATH), 1,
                    job.merges ? taken_from_first(&operands->order, from, job.pair, merged) : 0);
  }
  block_barrier();

  // Load them, and sort them or merge the two pieces.
  __local item* tile = (__local item*)shared;
  from = records_after(from, get_number_path(exchange + FIRST_PATH, 1));
  const tile_gap gap = gap_of_job(job, exchange);
  const bool lossy =
      load_items(&operands->order, !WITH_POSITIONS && !job.merges, tile, from, job.count, gap, exchange);
  const u32 windows = (job.count + ITEMS - 1) / ITEMS;
  sort_windows(tile, job.merges ? 0 : windows);
  merge_all_windows(tile, job.merges ? 0 : windows);
  merge_two_runs(tile, job.merges ? windows : 0, gap.first_piece);

  // Store them. The job is worked out again, as keeping it would take registers from the merges.
  ticket.number = afresh(ticket.number);
  job = tile_job_of(lists, ticket);
  from = records_after(job_source(operands, at, job), get_number_path(exchange + FIRST_PATH, 1));
  store_tile_in_turn(&operands->order, lossy, shared, job.count, from, gap_of_job(job, exchange),
                     job_destination(operands, at, job));
  signal_counter(job.count != 0 ? jobs_done(tile_parts(lists), ticket) : 0);
}

// A compiler with fragile barriers cannot take this loop, so it gets a block for each job.
FUNCTION void run_tile_jobs(const sort_operands* operands, bucket_places at, __global oversize_lists* lists,
                            level_range levels, __local void* shared, __local u32* exchange) {
  do {
    const job_ticket ticket = take_job(&lists->tiles, levels, exchange);
    if (!ticket.exists) break;
    run_tile_job(operands, at, lists, ticket, shared, exchange);
  } while (!FRAGILE_BARRIERS);
}
