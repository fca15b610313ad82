// Finds where the running sum of a block's bins reaches a target. Each thread has WEIGHT_BINS_PER_THREAD
// neighbouring bins. All crews learn their sums, and only the one that holds the target scans its threads.

#pragma parameters NUMBER

#include "kernels/block/scan.cl"
#include "kernels/sample/crew.cl"

typedef struct {
  NUMBER before;  // the sum of the earlier crews
  NUMBER through;
  NUMBER total;
} crew_sums;

FUNCTION NUMBER crew_total(NUMBER value) {
  return sizeof(NUMBER) == 4 ? crew_sum((u32)value) : (NUMBER)crew_sum_u64(value);
}

// `totals` has room for a number from each warp. It is a barrier, and there must have been another since
// the last call.
FUNCTION crew_sums sum_crews(const NUMBER* amounts, __local u64* totals, __local u32* exchange) {
  const NUMBER own = crew_total(amounts[0] + amounts[1] + amounts[2] + amounts[3]);
  crew_sums sums;
#if HAS_SUBGROUPS
  if (index_in_crew() == 0) totals[crew_index()] = own;
  block_barrier();
  const NUMBER other = index_in_crew() < block_crews() ? (NUMBER)totals[index_in_crew()] : 0;
  sums.before = crew_total(index_in_crew() < crew_index() ? other : 0);
  sums.total = crew_total(other);
#else
  sums.before = block_exclusive_sum(own, exchange);
  if (thread_index() == block_threads() - 1) totals[0] = sums.before + own;
  block_barrier();
  sums.total = (NUMBER)totals[0];
#endif
  sums.through = sums.before + own;
  return sums;
}

typedef struct {
  bool exists;  // in this thread's bins
  u32 bin;      // among those
  NUMBER before;
  NUMBER amount;
} crossing;

// At most one thread finds a crossing, and none does if the target is 0 or exceeds the total.
FUNCTION crossing find_crossing(const NUMBER* amounts, crew_sums sums, NUMBER target, __local u32* exchange) {
  crossing found = {false, 0, 0, 0};
  if (target <= sums.before || target > sums.through) return found;
  NUMBER sum = sums.before;
#if HAS_SUBGROUPS
  sum += warp_exclusive_sum(amounts[0] + amounts[1] + amounts[2] + amounts[3], exchange);
#endif
  found.exists = sum < target;
  UNROLL for (int j = 0; j < WEIGHT_BINS_PER_THREAD; ++j) {
    if (sum < target) {
      found.bin = j;
      found.before = sum;
      found.amount = amounts[j];
    }
    sum += amounts[j];
  }
  found.exists &= target <= sum;
  return found;
}
