// A `merge` of short lanes. A thread takes one place of the output, and finds the merge path there.

#pragma parameters KEY_BYTES

#include "kernels/sort/merge/merged_lanes.cl"

FUNCTION void run(const merge_arguments* a, merge_buffers buffers, __local u32* exchange,
                  __local void* shared) {
  const u64 number = (u64)block_index() * block_threads() + thread_index(), length = a->shape.axis[0].extent;
  if (number >= a->lanes * length) return;
  const u64 inner = a->across ? a->lanes : length;
  const u64 slow = (number | inner) >> 32 ? number / inner : (u32)number / (u32)inner,
            fast = number - slow * inner;
  const merged_lanes lanes = find_merged_lanes(a, buffers, a->across ? fast : slow);
  const u64 place = a->across ? slow : fast;

  merge_cursor_lanes at = start_merge_lanes(lanes, 0, lanes.a_length, length, place);
  word taken;
  const u64 index = merge_next_lanes(lanes, &at, lanes.a_length, length, &taken);
  const records from =
      index < lanes.a_length ? records_after(lanes.a, index) : records_after(lanes.b, index - lanes.a_length);
  const records to = records_after(lanes.out, place);
  *to.keys = *from.keys;
  if (has_payload(to)) {
    WITH_WIDTH(bytes_written(to), *(__global element*)to.payload = *(__global const element*)from.payload);
  }
}
