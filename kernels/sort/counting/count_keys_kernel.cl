// Counts the bit patterns in a chunk of a lane. They are counted as they are; find_runs puts them in order.
// A SERIAL block is one thread, which counts straight into a table of its own.

#pragma parameters KEY_BYTES SERIAL

#include "kernels/sort/counting/counting.cl"

enum { VECTORS_IN_FLIGHT = 4, SINGLES_IN_FLIGHT = 8 };

typedef struct {
  __local u32* bins;  // this thread's copy
  __global u32* table;
  u32 first_bin;
  u32 bin_count;
  u32 copies;
  u32 spare_bins;
} bin_copy;

FUNCTION void count_key(const bin_copy* into, u32 key) {
  if (SERIAL) {
    ++into->table[key];
  } else if (KEY_BYTES == 1) {
    atomic_inc(into->bins + key * into->copies);
  } else {
    // A key of another slice goes to one of the spare bins, which costs less than a branch.
    atomic_inc(into->bins + min(key - into->first_bin, into->spare_bins + thread_index() % WARP));
  }
}

FUNCTION void count_vector(const bin_copy* into, uint4 vector) {
  const u32 words[4] = {vector.x, vector.y, vector.z, vector.w};
  UNROLL for (int j = 0; j < KEYS_PER_VECTOR; ++j) {
    count_key(into, words[j / KEYS_PER_WORD] >> j % KEYS_PER_WORD * 8 * KEY_BYTES & (BINS - 1));
  }
}

FUNCTION void count_chunk(const bin_copy* into, records part, u32 count) {
  const u32 threads = block_threads();
  const vector_split split = split_part(part, count);
  ROLLED for (u32 first = thread_index(); first < split.singles; first += SINGLES_IN_FLIGHT * threads) {
    u32 loaded[SINGLES_IN_FLIGHT];
    UNROLL for (int j = 0; j < SINGLES_IN_FLIGHT; ++j) {
      loaded[j] =
          part.keys[place_of_single(split, min(first + j * threads, split.singles - 1)) * part.key_stride];
    }
    UNROLL for (int j = 0; j < SINGLES_IN_FLIGHT; ++j) {
      if (first + j * threads < split.singles) count_key(into, loaded[j]);
    }
  }
  __global const uint4* vectors = (__global const uint4*)(part.keys + split.head);
  u32 i = thread_index();
  for (; i + (VECTORS_IN_FLIGHT - 1) * threads < split.vectors; i += VECTORS_IN_FLIGHT * threads) {
    uint4 loaded[VECTORS_IN_FLIGHT];
    UNROLL for (int j = 0; j < VECTORS_IN_FLIGHT; ++j) loaded[j] = vectors[i + j * threads];
    UNROLL for (int j = 0; j < VECTORS_IN_FLIGHT; ++j) count_vector(into, loaded[j]);
  }
  ROLLED for (; i < split.vectors; i += threads) count_vector(into, vectors[i]);
}

typedef struct {
  __global u32* tables;
  __global key_bits* keys;
} count_keys_buffers;

FUNCTION void run(const count_keys_arguments* a, count_keys_buffers buffers, __local u32* exchange,
                  __local u32* shared) {
  // Blocks that read the same memory are neighbours, so that all but the first find it in the cache.
  const u32 first_bin = block_index() % a->slices * a->slice_bins;
  const u32 lane = block_index() / a->slices % a->lanes;
  const u32 chunk_index = block_index() / a->slices / a->lanes;
  const u64 first = (u64)chunk_index * a->chunk_length;
  const u32 copies = 1u << a->copies_log2;
  const u32 bin_count = min(a->slice_bins, BINS - first_bin);
  const bin_copy into = {shared + (KEY_BYTES == 1 ? thread_index() % copies : 0),
                         buffers.tables + ((u64)lane * a->tables + chunk_index / a->chunks_per_table) * BINS,
                         first_bin,
                         bin_count,
                         copies,
                         lay_out_slice(bin_count, a->copies_log2).spare_bins};

  // Start from zero, and count.
  if (SERIAL) {
    for (u32 bin = 0; bin < BINS; ++bin) into.table[bin] = 0;
  } else {
    for (u32 i = thread_index(); i < into.spare_bins; i += block_threads()) shared[i] = 0;
    block_barrier();
  }
  count_chunk(&into, records_after(lane_records(&a->operands, KEYS, lane, buffers.keys, 0), first),
              (u32)min((u64)a->chunk_length, a->operands.shape.axis[0].extent - first));
  if (SERIAL) return;

  // Add the copies to the table. Each thread starts at another copy, and so at another bank.
  block_barrier();
  for (u32 bin = thread_index(); bin < into.bin_count; bin += block_threads()) {
    u32 count = 0;
    for (u32 copy = 0; copy < copies; ++copy) count += shared[bin * copies + ((bin + copy) & (copies - 1))];
    if (a->chunks_per_table == 1) {
      into.table[first_bin + bin] = count;
    } else if (count != 0) {
      atomic_add(into.table + first_bin + bin, count);
    }
  }
}
