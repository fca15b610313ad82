// Writes the key, the count and the first position of each run that starts in a tile, and the number of each
// key's run. The tile's last run may go on past it, so `close_runs` corrects that count.

#pragma parameters KEY_BYTES ITEMS

#include "kernels/table/run_heads.cl"
#include "kernels/table/unique/shared_words.cl"

#pragma instantiate "kernels/block/scan.cl" as u32 with NUMBER = u32
#pragma instantiate "kernels/block/chain.cl" as u64 with NUMBER = u64

typedef struct {
  __global const key_bits* run_keys;
  __global const void* positions;
  __global const void* lengths;
  __global const key_bits* keys;  // the caller's, where `first_ties` point
  __global const u32* first_ties;
  __global u64* links;
  __global u64* open_runs;
  __global key_bits* keys_out;
  __global void* count_out;
  __global void* counts_out;
  __global void* first_out;
  __global void* inverse_out;
} list_runs_buffers;

FUNCTION u64 caller_position(const list_runs_arguments* a, list_runs_buffers buffers, u64 position) {
  return a->position_bytes == 0 ? position
                                : (u64)load_index(buffers.positions, (i64)position, a->position_bytes);
}

FUNCTION void write_runs_of_tile(const list_runs_arguments* arguments, list_runs_buffers buffers,
                                 run_tile tile, __local const key_bits* keys, __local const u16* heads,
                                 u32 runs, u64 before) {
  const unique_operands* a = &arguments->operands;
  if (buffers.first_ties) {
    WRITE_ENTRIES(key_bits, a->keys_out, buffers.keys_out, before, runs,
                  first_tie_of(a, buffers.keys, buffers.first_ties, keys[heads[i] + 1]));
  } else {
    WRITE_ENTRIES(key_bits, a->keys_out, buffers.keys_out, before, runs, keys[heads[i] + 1]);
  }
  WRITE_NUMBERS(a->counts_out, buffers.counts_out, before, runs, (u32)(heads[i + 1] - heads[i]));
  WRITE_NUMBERS(a->first_out, buffers.first_out, before, runs,
                caller_position(arguments, buffers, tile.start + heads[i]));
}

// How many heads the tile has up to and including key i. The low ITEMS bits of a thread's mark say which of
// its keys are heads, and the bits above count the heads before them.
FUNCTION u32 heads_through(__local const u32* marks, u32 i) {
  const u32 mark = marks[i / ITEMS];
  return (mark >> ITEMS) + popcount(mark & ((2u << i % ITEMS) - 1));
}

FUNCTION void write_inverse(const list_runs_arguments* a, list_runs_buffers buffers, run_tile tile,
                            __local const u32* marks, u64 before) {
  const flat_operand inverse = a->operands.inverse_out;
  if (a->writes_marks) {
    const u32 mark = marks[thread_index()];
    ((__global u64*)buffers.inverse_out)[(u32)tile.start / ITEMS + thread_index()] =
        upsample((u32)before + (mark >> ITEMS), mark & ((1u << ITEMS) - 1));
  } else if (a->position_bytes != 0) {
    for (u32 i = thread_index(); i < tile.count; i += block_threads()) {
      store_entry(inverse, buffers.inverse_out, caller_position(a, buffers, tile.start + i),
                  before - 1 + heads_through(marks, i));
    }
  } else {
    WRITE_NUMBERS(inverse, buffers.inverse_out, tile.start, tile.count, before - 1 + heads_through(marks, i));
  }
}

// `listed` is how many earlier tiles have a head. The last of those left a run open, which ends at this
// tile's first head, or else with the keys.
FUNCTION void note_open_runs(__global u64* list, u32 listed, run_tile tile, __local const u16* heads,
                             u32 runs, u64 before) {
  __global open_run* open = (__global open_run*)(list + 1);
  if (listed != 0) open[listed - 1].end = tile.start + heads[0];
  if (runs != 0) {
    open[listed].number = before + runs - 1;
    open[listed].head = tile.start + heads[runs - 1];
    if (tile.is_last) open[listed].end = tile.start + tile.count;
  }
  if (tile.is_last) list[0] = listed + (runs != 0);
}

FUNCTION void run(const list_runs_arguments* arguments, list_runs_buffers buffers, __local u32* exchange,
                  __local u8* shared) {
  const unique_operands* a = &arguments->operands;
  const run_tile_layout at = lay_out_run_tile(block_threads(), KEY_BYTES, sizeof(u16));
  __local key_bits* keys = (__local key_bits*)shared;
  __local u32* marks = (__local u32*)(shared + at.marks);
  __local u32* total = (__local u32*)(shared + at.total);
  __local u16* heads = (__local u16*)(shared + at.listed);

  // Load a tile.
  const u64 length = count_rows(a->rows, buffers.lengths);
  if ((u64)block_index() * run_tile_length() >= max(length, (u64)1)) return;
  prefetch_run_tile(buffers.run_keys, arguments->run_stride, length, arguments->tiles_ahead);
  const u32 index = take_tile(arguments->chain, buffers.links, exchange);
  const run_tile tile = run_tile_at(index, length);
  fetch_run_tile(keys, buffers.run_keys, arguments->run_stride, tile);

  // List its heads, and then its end.
  const u32 mine = find_heads(&a->order, keys, tile) & own_keys(tile);
  u32 next = block_exclusive_sum_u32(popcount(mine), exchange);
  marks[thread_index()] = next << ITEMS | mine;
  if (mine != 0) {
    UNROLL for (u32 j = 0; j < ITEMS; ++j) {
      if (mine >> j & 1) heads[next++] = (u16)(thread_index() * ITEMS + j);
    }
  }
  if (thread_index() + 1 == block_threads()) {
    *total = next;
    heads[next] = (u16)tile.count;
  }
  block_barrier();

  // Get the number of runs in earlier tiles from the chain. A tile that has nothing to write reads no level
  // of it, and so does not wait.
  const u32 runs = *total;
  const bool has_ends = runs != 0 || tile.is_last;
  tile_chain chain = arguments->chain;
  if (!has_ends && !buffers.inverse_out) chain.levels = 0;
  const u64 sums = sum_before_tile_u64(chain, buffers.links, index,
                                       (u64)runs << arguments->tile_bits | (runs != 0), exchange);
  if (chain.stage == CHAIN_TOTALS) return;

  // Write the outputs.
  const u64 before = sums >> arguments->tile_bits;
  if (thread_index() == 0 && has_ends && buffers.open_runs)
    note_open_runs(buffers.open_runs, (u32)(sums - (before << arguments->tile_bits)), tile, heads, runs,
                   before);
  if (thread_index() == 0 && tile.is_last) store_entry(a->count_out, buffers.count_out, 0, before + runs);
  write_runs_of_tile(arguments, buffers, tile, keys, heads, runs, before);
  if (buffers.inverse_out) write_inverse(arguments, buffers, tile, marks, before);
}
