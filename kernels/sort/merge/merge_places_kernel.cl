// A `merge` of short lanes. A thread takes a few places of the output, and finds the merge path before them.

#pragma parameters KEY_BYTES

#include "kernels/sort/merge/merged_lanes.cl"

FUNCTION void run(const merge_arguments* a, merge_buffers buffers, __local u32* exchange,
                  __local void* shared) {
  // Find the thread's lane and its first place. The division is 32-bit where the numbers allow.
  const u64 number = (u64)block_index() * block_threads() + thread_index(), length = a->shape.axis[0].extent;
  const u64 threads = (length + MERGED_PLACES - 1) / MERGED_PLACES, inner = a->across ? a->lanes : threads;
  if (number >= a->lanes * threads) return;
  const u64 slow = (number | inner) >> 32 ? number / inner : (u32)number / (u32)inner,
            fast = number - slow * inner;
  const merged_lanes lanes = find_merged_lanes(a, buffers, a->across ? fast : slow);
  const u64 first = (a->across ? slow : fast) * MERGED_PLACES;

  // Find the merge path there, and merge key by key.
  merge_cursor_lanes at = start_merge_lanes(lanes, 0, lanes.a_length, length, first);
  ROLLED for (u64 place = first; place < min(first + MERGED_PLACES, length); ++place) {
    word taken;
    const u64 index = merge_next_lanes(lanes, &at, lanes.a_length, length, &taken);
    const records from = index < lanes.a_length ? records_after(lanes.a, index)
                                                : records_after(lanes.b, index - lanes.a_length);
    const records to = records_after(lanes.out, place);
    *to.keys = *from.keys;
    if (has_payload(to)) {
      WITH_WIDTH(bytes_written(to), *(__global element*)to.payload = *(__global const element*)from.payload);
    }
  }
}
