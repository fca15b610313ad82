// Sums over a block, of the types that warp/scan.cl takes. All threads must reach each call, and each call is
// a barrier.

#pragma parameters NUMBER

#include "kernels/warp/scan.cl"

// The sum of the totals of the warps [begin, end), each of which the warp's last thread passes as `total`.
// The first barrier waits until all earlier reads of `exchange` are done.
FUNCTION NUMBER sum_of_warps(NUMBER total, u32 begin, u32 end, __local u32* exchange) {
  block_barrier();
  if (index_in_warp() == WARP - 1) put_number(exchange + warp_index(), WARP, total);
  block_barrier();
  return warp_sum(index_in_warp() - begin < end - begin ? get_number(exchange + index_in_warp(), WARP) : 0,
                  exchange);
}

// The sum of the values of the threads before this one.
FUNCTION NUMBER block_exclusive_sum(NUMBER value, __local u32* exchange) {
  const NUMBER within = warp_exclusive_sum(value, exchange);
  return sum_of_warps(within + value, 0, warp_index(), exchange) + within;
}

// The same within each team, which is any power of two of threads.
FUNCTION NUMBER block_team_exclusive_sum(NUMBER value, u32 team, __local u32* exchange) {
  const NUMBER within = warp_team_exclusive_sum(value, min(team, (u32)WARP), exchange);
  return sum_of_warps(within + value, (thread_index() & ~(team - 1)) / WARP, warp_index(), exchange) + within;
}

FUNCTION NUMBER block_sum(NUMBER value, __local u32* exchange) {
  return sum_of_warps(warp_sum(value, exchange), 0, block_threads() / WARP, exchange);
}
