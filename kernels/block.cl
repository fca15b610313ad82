#pragma once

// Sums, maxima and votes over a block. All of its threads must reach each call, and each call is a barrier.

#include "warp.cl"

// Hands each warp's value, as its last thread has it, to every warp: thread i of a warp gets warp i's, or 0.
// The first barrier waits for the readers of the previous exchange.
FUNCTION u32 exchange_between_warps(u32 value, __local u32* spare) {
  block_barrier();
  if (index_in_warp() == WARP - 1) spare[warp_index()] = value;
  block_barrier();
  return index_in_warp() < block_threads() / WARP ? spare[index_in_warp()] : 0;
}

// The sum of the values of the threads before this one.
FUNCTION u32 block_exclusive_sum(u32 value, __local u32* spare) {
  const u32 within = warp_inclusive_sum(value, spare);
  const u32 total = exchange_between_warps(within, spare);
  return within - value + warp_sum(index_in_warp() < warp_index() ? total : 0, spare);
}

FUNCTION u32 block_max(u32 value, __local u32* spare) {
  return warp_max(exchange_between_warps(warp_max(value, spare), spare), spare);
}

FUNCTION bool block_any(bool vote, __local u32* spare) {
#if NATIVE_WARPS
  return native_block_any(vote);
#else
  block_barrier();
  if (thread_index() == 0) spare[0] = 0;
  block_barrier();
  if (vote) atomic_or(&spare[0], 1u);
  block_barrier();
  const bool any = spare[0] != 0;
  block_barrier();
  return any;
#endif
}
