// A search of a long lane passes from launch to launch through scratch. Each round has a record: the search
// as the round took it up, and then the histogram that all its blocks add to, or a slot for the range that
// each block has seen. Records start as zeros, so a range's low end is inverted.

#pragma parameters KEY_BYTES ITEMS

#include "kernels/kth/passes.cl"

FUNCTION u64 record_offset(kth_progress progress, u32 job, u32 round) {
  return ((u64)job * progress.rounds + round) * record_bytes(progress.digit_bits);
}

FUNCTION void store_seen_range(__global u32* findings, u32 chunk, word_range seen) {
  ((__global u64*)findings)[2 * chunk] = ~seen.low;
  ((__global u64*)findings)[2 * chunk + 1] = seen.high;
}

// Puts a job's search in `shared->searches[0]`: it starts from the bracket, or is read from the last round's
// record. That round found either a histogram or ranges, so the same bytes are both copied to the histogram
// and returned as a range. It ends with a barrier.
FUNCTION word_range resume_search(const kth_task* task, kth_progress progress, u32 job,
                                  __global const void* k, __global const kth_bracket* brackets,
                                  __global const u8* records, __local kth_searches* shared) {
  const u64 record = progress.round != 0 ? record_offset(progress, job, progress.round - 1) : 0;
  const u64 mine = record + sizeof(kth_search) + 4 * BINS_A_THREAD * thread_index();
  word_range seen = {~(word)0, 0};
  UNROLL for (int j = 0; j < BINS_A_THREAD; j += 4) {
    const bool has_bins = progress.round != 0 && owns_bins(progress.digit_bits);
    const pack four = has_bins ? load_pack(records + mine + 4 * j, 16) : pack_of(0);
    if (has_bins) store_shared_pack((__local u8*)(own_bins(shared) + j), four, 16);
    seen.low = min(seen.low, ~(word)upsample(four.limb[1], four.limb[0]));
    seen.high = max(seen.high, (word)upsample(four.limb[3], four.limb[2]));
  }
  __local kth_search* search = shared->searches;
  if (thread_index() == 0 && progress.round != 0) {
    *search = *(__global const kth_search*)(records + record);
  } else if (thread_index() == 0) {
    const kth_bracket bracket = brackets[job];
    const u32 numbers = task_length(task) - bracket.counts[COUNT_NANS];
    if (aim_search(task, search, k, job / task->entries, job % task->entries, numbers)) {
      enter_bracket(task, search, &bracket, progress.capacity);
    }
  }
  block_barrier();
  return seen;
}

// What a job's search reads: its `count` candidates, or the lane if `count` is 0.
FUNCTION kth_source source_of_job(const kth_task* task, kth_progress progress, u32 job, u32 count,
                                  __global const key_bits* keys, __global const u8* candidates) {
  if (count == 0) return source_of_lane(task, keys, job / task->entries);
  const kth_source source = {
      (__global const key_bits*)(candidates + candidates_offset(task, progress.capacity, job)), 1, count,
      progress.capacity};
  return source;
}
