// Finds a bound that admits a small number of a chunk's keys, by ranking the *leaders* of groups of keys.

#pragma parameters KEY_BYTES

#include "kernels/select/filter/sieve.cl"

// The best of this thread's samples. Neighbouring threads swap places from load to load, so that each sees
// all columns of interleaved data.
FUNCTION candidate best_sample(const key_order* order, const lane_chunk* chunk, u32 samples, u32 step_shift) {
  enum { BATCH = 4 };
  candidate best = {~0u, KEY_ONES};
  const u32 own = thread_index() ^ (warp_index() % SAMPLE_RUN), threads = block_threads();
  ROLLED for (u32 first = 0; first < samples; first += BATCH * block_threads()) {
    // A sample past the last is read as the last, and does not count.
    u32 positions[BATCH];
    word words[BATCH];
    UNROLL for (u32 j = 0; j < BATCH; ++j) positions[j] = min(first + j * threads + (own ^ j), samples - 1);
    if (step_shift != 0) {
      UNROLL for (int j = 0; j < BATCH; ++j) positions[j] = sampled_place(positions[j], step_shift);
    }
    UNROLL for (int j = 0; j < BATCH; ++j) words[j] = key_in(chunk, positions[j]);
    bool counts[BATCH];
    UNROLL for (u32 j = 0; j < BATCH; ++j) {
      counts[j] = is_valid(chunk, positions[j]) & (first + j * threads + (own ^ j) < samples);
    }
    words_of(order, words, words, BATCH);
    UNROLL for (int j = 0; j < BATCH; ++j) {
      const candidate sample = {positions[j], words[j]};
      const bool better = counts[j] & comes_before(sample, best);
      best.position = better ? sample.position : best.position;
      best.sorted = better ? sample.sorted : best.sorted;
    }
  }
  return best;
}

// The best key of this thread's vectors. Comparing the grades of sieve.cl takes far fewer instructions than
// `best_sample` does. It is given the last position of its vector, so that it admits that key.
FUNCTION candidate best_of_vectors(const key_order* order, const lane_chunk* chunk, vector_split split) {
  sieve grading;
  set_grades(&grading, order);
  word least = ~(word)0;
  u32 leading = thread_index();
  ROLLED for (u32 first = thread_index(); first < split.vectors; first += SIEVE_LOADS * block_threads()) {
    u32 numbers[SIEVE_LOADS];
    key_vector loads[SIEVE_LOADS];
    UNROLL for (int j = 0; j < SIEVE_LOADS; ++j) {
      numbers[j] = first + j * block_threads() < split.vectors ? first + j * block_threads() : first;
      loads[j].whole = ((__global const uint4*)(chunk->keys + split.head))[numbers[j]];
    }
    UNROLL for (int j = 0; j < SIEVE_LOADS; ++j) {
      word grade = grade_in_vector(&grading, &loads[j], 0);
      UNROLL for (int i = 1; i < VECTOR_KEYS; ++i) grade =
          min(grade, grade_in_vector(&grading, &loads[j], i));
      grade |= BELOW_GRADE;
      leading = grade < least ? numbers[j] : leading;
      least = min(least, grade);
    }
  }
  const candidate best = {split.head + (leading + 1) * VECTOR_KEYS - 1,
                          word_of(order, key_of_grade(&grading, least))};
  return best;
}

// Deals the samples to `request.groups` groups, each of which is led by its best. The leader of rank
// `request.least` is a bound that admits that many samples, and seldom many more, whatever ties they have.
// With too few leaders the bound admits everything. `leaders` has room for a candidate a thread, and is free
// again afterwards.
FUNCTION void note_leading_bound(const key_order* order, const lane_chunk* chunk, bound_request request,
                                 __local filter_notes* notes, __local item_stored* leaders) {
  const u32 t = thread_index(), groups = request.groups;
  // PoCL cannot compile a branch around the barriers, so there they are passed with no work.
  if (groups == 0 && !FRAGILE_BARRIERS) return;
  const u32 samples = groups == 0 ? 0 : samples_of_chunk(chunk, request.step_shift);
  const vector_split split =
      split_into_vectors((__global const u8*)chunk->keys, samples,
                         request.step_shift == 0 && chunk->stride == 1 && !chunk->masked, KEY_BYTES);
  candidate best;
  if (split.vectors >= 2 * block_threads()) {
    best = best_of_vectors(order, chunk, split);
  } else {
    best = best_sample(order, chunk, samples, request.step_shift);
  }
  put_candidate(leaders, t, best);
  if (t == 0) {
    notes->bound_position = ~0u;
    notes->bound_word = KEY_ONES;
  }
  block_barrier();

  if (t < groups) {
#pragma unroll 4
    for (u32 other = t + groups; other < block_threads(); other += groups) {
      const candidate rival = candidate_at(leaders, other);
      const bool better = comes_before(rival, best);
      best.position = better ? rival.position : best.position;
      best.sorted = better ? rival.sorted : best.sorted;
    }
    put_candidate(leaders, t, best);
  }
  block_barrier();

  if (t < groups && best.position != ~0u && count_before(leaders, groups, best) + 1 == request.least) {
    notes->bound_position = best.position;
    notes->bound_word = best.sorted;
  }
  block_barrier();
}
