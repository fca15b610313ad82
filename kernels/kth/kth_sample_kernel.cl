// A block draws a sample of a long lane, and finds some of its pivots: pivots 2j and 2j + 1 bracket job j.
// The sample decides only how fast the search is, never what it finds.

#pragma parameters KEY_BYTES ITEMS

#include "kernels/base/scramble.cl"
#include "kernels/kth/passes.cl"

// The lane is cut into equal parts, and the sample has a few neighbouring keys from a scrambled place in
// each.
FUNCTION u32 sampled_position(const kth_sample_arguments* a, u32 index) {
  const u32 length = task_length(&a->task), part_bits = a->sample_bits - a->run_bits;
  const u32 part = index >> a->run_bits, within_run = (1u << a->run_bits) - 1;
  const u32 place = mul_hi(part << (32 - part_bits) | scrambled_fraction(part) >> part_bits, length);
  return min((place & ~within_run) | (index & within_run), length - 1);
}

// The rank of a pivot among the sample's `numbers` keys that count. It may be negative, or beyond the last. A
// count of sampled keys below the wanted one is binomial, and the second term of the margin covers its skew
// near the ends.
FUNCTION i32 rank_of_pivot(const kth_sample_arguments* a, __global const void* k, u32 pivot, u32 numbers) {
  const kth_task* task = &a->task;
  const u32 lane = pivot / 2 / task->entries, entry = pivot / 2 % task->entries;
  const float expected = task->index_bytes != 0
                             ? (float)rank_of_k(task, k, lane) / (float)task_length(task) * (float)numbers
                             : (float)scale_quantile(task->quantiles[entry], numbers).rank;
  const float variance = expected * fabs((float)numbers - expected) / (float)max(numbers, 1u);
  const i32 margin = (i32)(a->deviations * (sqrt(variance) + a->deviations / 3)) + 1;
  return (i32)expected + (pivot % 2 == 0 ? -margin : margin);
}

typedef struct {
  __global const key_bits* keys;
  __global const void* k;
  __global kth_bracket* brackets;
  __global u32* records;
} kth_sample_buffers;

FUNCTION void run(const kth_sample_arguments* a, kth_sample_buffers buffers, __local u32* exchange,
                  __local kth_searches* shared) {
  const kth_task* task = &a->task;
  const u32 pivots = a->pivots_a_block, lane_blocks = 2 * task->entries / pivots;
  const u32 lane = block_index() / lane_blocks;

  // Clear this block's share of the rounds' records.
  const u32 share = a->record_words / 2 * pivots;
  for (u32 i = thread_index(); i < share; i += block_threads()) {
    buffers.records[(u64)block_index() * share + i] = 0;
  }

  // Load the sample.
  kth_source source = source_of_lane(task, buffers.keys, lane);
  source.length = 1u << a->sample_bits;
  const stripe mine = stripe_of(source.length);
  word words[ITEMS];
  UNROLL for (int j = 0; j < ITEMS; ++j) {
    words[j] = source.elements[sampled_position(a, index_of(mine, j)) * source.stride];
  }

  // Start each search in the range of the sample's numbers. A pivot outside them leaves its side open.
  task_words(task, words, ITEMS);
  pad_words(words, source.length);
  const word_range range = survey_tile(task, words, source.length, a->digit_bits, shared, exchange);
  if (thread_index() < pivots) {
    __local kth_search* own = shared->searches + thread_index();
    const u32 numbers = source.length - shared->nans;
    const u32 rank =
        (u32)rank_of_pivot(a, buffers.k, afresh(block_index()) * pivots + thread_index(), numbers);
    own->goal = GOAL_RANGE;
    own->few = a->few;
    own->first_rank = rank;
    if (rank < numbers) {
      enter_range(task, own, range.low, range.high, rank, numbers);
    } else {
      enter_range(task, own, 0, last_number(task), 0, 0);
    }
  }

  // Narrow each search to a range that holds its pivot and few other keys, or only its equals.
  search_tile(task, words, source.length, pivots, a->digit_bits, shared, exchange);

  // Write the brackets, with counts of zero.
  const u32 t = afresh(thread_index()), pivot = block_index() * pivots + t;
  if (t >= pivots) return;
  __local const kth_search* own = shared->searches + t;
  __global kth_bracket* bracket = buffers.brackets + pivot / 2;
  if (pivot % 2 == 0) {
    bracket->low = own->low;
    bracket->low_tied = own->count > a->few;
    for (int i = 0; i < BRACKET_COUNTS; ++i) bracket->counts[i] = 0;
  } else {
    bracket->high = own->high;
    bracket->high_tied = own->count > a->few;
  }
}
