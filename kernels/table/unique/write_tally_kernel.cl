// Writes the results of a tally that did not overflow. A thread takes a slot, and finds its rank by comparing
// its word with all the others.

#pragma parameters KEY_BYTES

#include "kernels/table/rows.cl"
#include "kernels/table/unique/tally.cl"

typedef struct {
  __global const key_bits* keys;
  __global tally_header* tally;
  __global key_bits* keys_out;
  __global void* count_out;
  __global void* counts_out;
  __global void* first_out;
} write_tally_buffers;

FUNCTION void run(const tally_arguments* arguments, write_tally_buffers buffers, __local u32* exchange,
                  __local void* shared) {
  const unique_operands* a = &arguments->operands;
  const tally_header header = *buffers.tally;
  const whole_tally all = tally_after(arguments, buffers.tally);
  const u32 slot = block_index() * block_threads() + thread_index();
  if (header.unsorted != 0) return;
  if (slot == 0) store_entry(a->count_out, buffers.count_out, 0, header.distinct);
  if (all.counts[slot] == 0) return;

  // The list is as long as the tally, so a batch may read past the words in it.
  enum { BATCH = 16 };
  const word sorted = flip_tag(all.tags[slot]);
  u32 rank = 0;
  for (u32 first = 0; first < header.distinct; first += BATCH) {
    UNROLL for (u32 j = 0; j < BATCH; ++j) rank +=
        (all.listed[first + j] < sorted) & (first + j < header.distinct);
  }
  all.ranks[slot] = rank;

  const u32 first = arguments->keeps_firsts ? ~all.firsts[slot] : 0;
  if (rank < a->keys_out.size) {
    buffers.keys_out[rank * a->keys_out.stride] =
        arguments->keeps_firsts ? buffers.keys[first * a->key_stride] : (key_bits)key_of(&a->order, sorted);
  }
  store_entry(a->counts_out, buffers.counts_out, rank, all.counts[slot]);
  store_entry(a->first_out, buffers.first_out, rank, first);
}
