// Finds the group that holds the drawn token, once every group's kept weight is known.

#pragma parameters BYTES BFLOAT

#include "kernels/sample/bins.cl"
#include "kernels/sample/rounds.cl"

typedef struct {
  __global const group_note* groups;
  bool is_surveyed;  // whether the weights are the survey's, at this scale
  weighing scale;
  __global const u64* sure;  // Otherwise they are what the sieve summed before the word `from`,
  u32 from;
  bool has_bins;  // and perhaps also a bin for each group.
} kept_weights;

// Each thread sums a run of neighbouring groups, and the run at which u points is divided again until it is
// four groups. Leaves `kept`, `token` and `wanted` in the notes, and is a barrier.
FUNCTION void pick_group(const kept_weights* kept, u32 groups, __local u8* shared, __local u32* exchange) {
  __local draw_notes* notes = (__local draw_notes*)shared;
  const u32 thread_bits = 31 - clz(block_threads());
  u32 low = 0, end = groups, run;
  u64 wanted = 0;
  do {
    run = ((max(end - low, 1u) - 1) / 4 >> thread_bits) * 4 + 4;
    const u32 first = low + thread_index() * run;
    u64 amounts[4] = {0, 0, 0, 0};
    if (kept->has_bins) take_own_weights(weight_bins_in(shared), amounts);
    ROLLED for (u32 group = first; group < min(first + run, end); group += 4) {
      u64 weights[4];
      if (kept->is_surveyed) {
        weigh_four_groups(kept->scale, kept->groups, group, weights);
      } else {
        sure_of_four_groups(kept->groups, kept->sure, kept->from, group, weights);
      }
      UNROLL for (int j = 0; j < 4; ++j) amounts[j] += weights[j];
    }
    if (run != 4) {
      amounts[0] += amounts[1] + amounts[2] + amounts[3];
      amounts[1] = amounts[2] = amounts[3] = 0;
    }
    const crew_sums_u64 sums = sum_crews_u64(amounts, notes->totals, exchange);
    if (wanted == 0) {
      wanted = exact_share(notes->u, sums.total) + 1;
      if (thread_index() == 0) notes->kept = sums.total;
    }
    const crossing_u64 found = find_crossing_u64(amounts, sums, wanted, exchange);
    if (found.exists) {
      notes->token = (first + found.bin) * GROUP_TOKENS;
      notes->wanted = wanted - found.before;
    }
    block_barrier();
    low = notes->token / GROUP_TOKENS;
    end = min(end, low + run);
    wanted = notes->wanted;
  } while (run != 4);
}
