// Running sums along lanes; see cumsum.h. Whatever the elements' type, they are added as *numbers* of BYTES
// bytes.

#pragma parameters BYTES IS_FLOAT

#include "kernels/scan/number_tile.cl"

typedef NUMBER_OF(BYTES, IS_FLOAT) number;

#pragma instantiate "kernels/block/chain.cl" with NUMBER = number

typedef struct {
  __global u8* x;
  __global u8* out;  // null in a launch that only finds totals
  // An entry for each chunk of each lane, or null. A launch without `out` writes the chunks' totals here, and
  // one with it reads the sums before them.
  __global number* of_chunks;
  __global u64* links;
} cumsum_buffers;

// Four sums side by side hide the latency of shared memory, and have a smaller rounding error than a single
// one.
FUNCTION number sum_of_window(__local const number* window, u32 count) {
  number sums[4] = {0, 0, 0, 0};
  u32 i = 0;
  for (; i + 4 <= count; i += 4) {
    UNROLL for (int j = 0; j < 4; ++j) sums[j] += window[i + j];
  }
  ROLLED for (; i < count; ++i) sums[0] += window[i];
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

FUNCTION void scan_window(__local number* window, u32 count, number before, bool exclusive) {
  number sum = 0;
  for (u32 i = 0; i < count; ++i) {
    const number next = sum + window[i];
    window[i] = before + (exclusive ? sum : next);
    sum = next;
  }
}

// Kahan's sum of a chunk's tiles, whose error does not grow with their number.
typedef struct {
  number sum;
  number excess;
} carried_sum;

FUNCTION void carry_on(carried_sum* carried, number total) {
  const number term = total - carried->excess, sum = carried->sum + term;
  const number excess = sum - carried->sum - term;
  carried->excess = IS_FLOAT && excess - excess == 0 ? excess : 0;  // 0 beside an infinity or a NaN
  carried->sum = sum;
}

FUNCTION void run(const cumsum_arguments* a, cumsum_buffers buffers, __local u32* exchange,
                  __local u8* shared) {
  // Find the block's strip and chunk, and the thread's lane and window.
  const u32 ticket = take_tile(a->chain, buffers.links, exchange);
  const u32 strip = ticket / a->chunks, chunk = ticket - strip * a->chunks;
  const u32 team = 1u << a->team_bits, lane = thread_index() >> a->team_bits,
            member = thread_index() & (team - 1);
  const u64 first_lane = (u64)strip << a->strip_bits;
  const bool has_lane = first_lane + lane < a->lanes, writes = buffers.out && a->chain.stage != CHAIN_TOTALS;
  __local number* window = (__local number*)shared + lane * a->pitch + member * a->items;
  __local number* totals = (__local number*)shared + (a->pitch << a->strip_bits);

  // Start from the sum before the chunk, if an earlier launch found it.
  carried_sum carried = {0, 0};
  if (buffers.of_chunks && writes && has_lane) {
    carried.sum = buffers.of_chunks[(first_lane + lane) * a->chunks + chunk];
  }

  const u32 tile_length = team * a->items;
  u64 start = (u64)chunk * a->tiles * tile_length;
  const u64 end = min(start + (u64)a->tiles * tile_length, a->shape.axis[0].extent);
  do {
    // Load a tile.
    const u32 count = (u32)min(end - start, (u64)tile_length);
    load_numbers(a, share_of_tile(a, CUMSUM_IN, buffers.x, first_lane, start, count, shared));
    block_barrier();

    // Find the sum before each window.
    const u32 mine = has_lane ? min(count - min(count, member * a->items), a->items) : 0;
    const number own = sum_of_window(window, mine);
    const number within = block_team_exclusive_sum(own, team, exchange);
    if (member == team - 1) totals[lane] = within + own;
    block_barrier();
    const number total = totals[lane];
    const number before = sum_before_tile(a->chain, buffers.links, ticket, total, exchange) + carried.sum;
    carry_on(&carried, total);

    // Scan each window, and store the tile.
    scan_window(window, writes ? mine : 0, before + within, a->exclusive);
    block_barrier();
    if (writes) store_numbers(a, share_of_tile(a, CUMSUM_OUT, buffers.out, first_lane, start, count, shared));
    block_barrier();
    start += tile_length;
  } while (start < end);

  // A launch without an output leaves the chunk's total.
  if (!buffers.out && has_lane && member == 0) {
    buffers.of_chunks[(first_lane + lane) * a->chunks + chunk] = carried.sum;
  }
}
