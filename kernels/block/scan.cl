// Sums over a block, of the types that warp/scan.cl takes. All threads must reach each call, and each call is
// a barrier.

#pragma parameters NUMBER

#include "kernels/warp/scan.cl"

// The sum of the first `warps` warps' totals, each of which the warp's last thread passes as `total`. The
// first barrier waits until all earlier reads of `exchange` are done.
FUNCTION NUMBER sum_of_warps(NUMBER total, u32 warps, __local u32* exchange) {
  block_barrier();
  if (index_in_warp() == WARP - 1) put_number(exchange + warp_index(), WARP, total);
  block_barrier();
  return warp_sum(index_in_warp() < warps ? get_number(exchange + index_in_warp(), WARP) : 0, exchange);
}

// The sum of the values of the threads before this one.
FUNCTION NUMBER block_exclusive_sum(NUMBER value, __local u32* exchange) {
  const NUMBER within = warp_exclusive_sum(value, exchange);
  return sum_of_warps(within + value, warp_index(), exchange) + within;
}

FUNCTION NUMBER block_sum(NUMBER value, __local u32* exchange) {
  return sum_of_warps(warp_sum(value, exchange), block_threads() / WARP, exchange);
}
