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

FUNCTION void write_slot_of_tally(const tally_arguments* arguments, write_tally_buffers buffers, u32 slot,
                                  __local const word* listed, u32 distinct) {
  const unique_operands* a = &arguments->operands;
  const whole_tally all = tally_after(arguments, buffers.tally);
  const word sorted = flip_tag(all.tags[slot]);
  u32 rank = 0;
  for (u32 i = 0; i < distinct; ++i) rank += listed[i] < sorted;
  all.ranks[slot] = rank;

  const u32 first = arguments->keeps_firsts ? ~all.firsts[slot] : 0;
  if (rank < a->keys_out.size) {
    buffers.keys_out[rank * a->keys_out.stride] =
        arguments->keeps_firsts ? buffers.keys[first * a->key_stride] : (key_bits)key_of(&a->order, sorted);
  }
  store_entry(a->counts_out, buffers.counts_out, rank, all.counts[slot]);
  store_entry(a->first_out, buffers.first_out, rank, first);
}

FUNCTION void run(const tally_arguments* arguments, write_tally_buffers buffers, __local u32* exchange,
                  __local word* listed) {
  const unique_operands* a = &arguments->operands;
  const tally_header header = *buffers.tally;
  const whole_tally all = tally_after(arguments, buffers.tally);
  const u32 slot = block_index() * block_threads() + thread_index();

  // Copy the list of distinct words to shared memory.
  const u32 distinct = header.unsorted != 0 ? 0 : header.distinct;
  for (u32 i = thread_index(); i < distinct; i += block_threads()) FETCH(listed + i, all.listed + i);
  wait_for_fetches();
  block_barrier();

  // Write their number, and the results of each slot that is in use.
  if (slot == 0 && header.unsorted == 0) store_entry(a->count_out, buffers.count_out, 0, distinct);
  if (distinct != 0 && all.counts[slot] != 0) write_slot_of_tally(arguments, buffers, slot, listed, distinct);
}
