// Lists the chunks of lanes that have lengths, for the passes by digit. A thread takes a chunk.

#include "kernels/sort/partition/chunks.cl"

typedef struct {
  __global const u64* lane_ends;
  __global chunk* chunks;
} list_chunks_buffers;

FUNCTION void run(const list_chunks_arguments* arguments, list_chunks_buffers buffers, __local u32* exchange,
                  __local void* shared) {
  const partition_arguments* a = &arguments->pass;
  const u32 index = block_index() * block_threads() + thread_index();
  if (index >= arguments->chunks) return;
  const u32 lane = index / a->lane_chunks;
  buffers.chunks[index] =
      chunk_to_list(a, lane, find_parent(a, buffers.lane_ends, lane), index % a->lane_chunks);
}
