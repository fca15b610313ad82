// A block takes a batch of segments, and for each tile that starts among their offsets writes how many
// offsets lie before it; see reduce.h. Its shared memory is two u64 for each thread.

#include "kernels/base/widths.cl"
#include "kernels/block/vote.cl"
#include "kernels/segments/path.cl"
#include "kernels/thread/bisect.cl"

typedef struct {
  __global const void* offsets;
  __global const u32* descents;
  __global void* mended;
  __global u64* splits;
} split_path_buffers;

FUNCTION void run(const split_path_arguments* a, split_path_buffers buffers, __local u32* exchange,
                  __local u64* peaks) {
  const segment_path* path = &a->path;
  const offset_list* list = &path->list;

  // Find the batch, load some evenly spaced offsets of it, and learn whether any offset of the call descends.
  const u64 first = (u64)block_index() * list->batch, last = min(first + list->batch, list->segments);
  u64 first_row = clamped_offset(list, buffers.offsets, first);
  const u32 gap = (u32)(last - first + block_threads() - 1) / block_threads();
  const u64 sampled = min(first + (u64)(thread_index() + 1) * gap, last);
  u64 sampled_row = clamped_offset(list, buffers.offsets, sampled);
  const bool descends =
      block_any(learns_of_descent(list, buffers.offsets, buffers.descents, a->searches), exchange);

  // If any offset descends, the threads find the largest before the batch. Each then raises some neighbouring
  // offsets of the batch to the largest before them.
  __local u64* floors = peaks + block_threads();
  u64 floor = 0;
  for (u64 i = thread_index(); descends && i < first; i += block_threads())
    floor = max(floor, clamped_offset(list, buffers.offsets, i));
  const u32 share = descends ? (list->batch + block_threads() - 1) / block_threads() : 0;
  const u64 start = first + 1 + (u64)thread_index() * share, end = min(start + share, last + 1);
  floors[thread_index()] = floor;
  peaks[thread_index()] = largest_offset(list, buffers.offsets, start, end, 0);
  block_barrier();
  for (u32 t = 0; descends && t < block_threads(); ++t) first_row = max(first_row, floors[t]);
  u64 peak = first_row;
  for (u32 earlier = 0; start < end && earlier < thread_index(); ++earlier) peak = max(peak, peaks[earlier]);
  for (u64 i = start; i < end; ++i) {
    peak = max(peak, clamped_offset(list, buffers.offsets, i));
    store_index(buffers.mended, i, peak, list->bytes);
  }
  if (descends && first == 0 && thread_index() == 0) store_index(buffers.mended, 0, first_row, list->bytes);
  if (first == 0 && thread_index() == 0) buffers.splits[(u64)path->tiles + 1] = descends;
  block_barrier_global();

  // Keep the places of the spaced offsets in shared memory.
  const rising_offsets rising = choose_offsets(path, descends, buffers.offsets, buffers.mended);
  __local u64* places = peaks;
  if (descends) sampled_row = row_of_offset(&rising, sampled);
  places[thread_index()] = sampled + sampled_row;
  block_barrier();

  // Each thread searches those, and then one gap between them, for some tiles. The first batch also takes the
  // tiles before its offsets, and the last batch those after.
  const u64 first_tile = first == 0 ? 0 : (first + first_row) / path->tile_length + 1;
  const u64 last_tile =
      last == list->segments ? path->tiles : places[block_threads() - 1] / path->tile_length;
  for (u64 tile = first_tile + thread_index(); tile <= last_tile; tile += block_threads()) {
    const u64 place = tile * path->tile_length;
    u32 gaps = 0;
    BISECT(u32, gaps, block_threads(), places[probe] < place);
    u64 before = min(first + (u64)gaps * gap, last) + 1;
    if (first == 0 && gaps == 0 && first_row >= place) before = 0;
    const u64 end = before == 0 ? 0 : min(before + gap - 1, last);
    BISECT(u64, before, end, place_in_path(&rising, probe) < place);
    buffers.splits[tile] = before;
  }
}
