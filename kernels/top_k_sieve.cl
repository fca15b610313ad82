#pragma once

// The pass over a chunk that keeps the keys within a bound. It spends as little as it can on a key: rather
// than its word it computes its `grade`, which is in the same order, but tells the zeros and the NaNs apart.

#include "top_k_bound.cl"

enum {
  VECTOR_KEYS = SIEVE_LOAD_BYTES / KEY_BYTES,
  LOADS_IN_FLIGHT = KEY_BYTES == 1 ? 2 : 4,  // one bit for each of their keys fits a word
  GRADE_SHIFT = 8 * (sizeof(word) - KEY_BYTES),
};

typedef union {
  uint4 whole;
  key_bits keys[VECTOR_KEYS];
} key_vector;

typedef struct {
  word negative_flip;  // the bits that a set sign inverts
  word direction;      // 1 or -1
  word offset;
  u32 last_tie;             // the last position at which the bound's own word passes
  word early_limit;         // the last grade that passes up to there
  word late_limit;          // and from there on
  __local candidate* kept;  // with keys where the words belong
  __local u32* count;       // of all that passed, whether or not there was room
  u32 capacity;
} sieve;

FUNCTION word grade_of(const sieve* through, word key) {
  const word high = key << GRADE_SHIFT;
  const word sign = 0 - (high >> (8 * sizeof(word) - 1));
  return (high ^ (sign & through->negative_flip)) * through->direction + through->offset;
}

FUNCTION word nans_of_one_sign(const key_order* order) { return KEY_ONES - (word)order->limit; }

// totalOrder has NaNs at both ends. A rotation by this much joins them at the end where their word is.
FUNCTION word nan_rotation(const key_order* order) {
  return (word)order->nan_word < KEY_SIGN ? nans_of_one_sign(order) : 0 - nans_of_one_sign(order);
}

// The last grade among the keys whose word is at most `sorted`, of which there must be some.
FUNCTION word last_grade(const key_order* order, word sorted) {
  if (order->kind != ORDER_FLOAT_VALUES) return sorted << GRADE_SHIFT;
  if (sorted >= max((word)order->nan_word, (word)order->limit)) return KEY_ONES << GRADE_SHIFT;
  return (sorted - (sorted < KEY_SIGN) + nan_rotation(order)) << GRADE_SHIFT;
}

FUNCTION word first_word(const key_order* order) {
  return order->kind == ORDER_FLOAT_VALUES ? min((word)order->nan_word, nans_of_one_sign(order) + 1) : 0;
}

FUNCTION void set_bound(sieve* through, const key_order* order, candidate bound) {
  const bool floats = order->kind != ORDER_INTEGERS;
  through->negative_flip = floats ? (KEY_SIGN - 1) << GRADE_SHIFT : 0;
  through->direction = order->flip & 1 ? ~(word)0 : 1;
  through->offset = ((word)order->flip + (floats ? KEY_SIGN + nan_rotation(order) : 0)) << GRADE_SHIFT;
  through->last_tie = bound.position;
  through->early_limit = last_grade(order, bound.sorted);
  through->late_limit = last_grade(order, bound.sorted - 1);
}

// Takes the first `width` keys of each load. A load that starts within the bound's ties keeps all its ties,
// which only moves the bound a little further. Positions from `end` on stand for no load.
FUNCTION void sift(const sieve* through, const key_vector* loads, const u32* positions, u32 end,
                   const int width) {
  u32 passed = 0;
  UNROLL for (int j = 0; j < LOADS_IN_FLIGHT; ++j) {
    const word limit = positions[j] <= through->last_tie ? through->early_limit : through->late_limit;
    u32 bits = 0;
    UNROLL for (int i = 0; i < width; ++i) {
      if (grade_of(through, loads[j].keys[i]) <= limit) bits |= 1u << (j * width + i);
    }
    if (positions[j] < end) passed |= bits;
  }
  if (passed == 0) return;

  const u32 place = atomic_add(through->count, popcount(passed));
  if (place + popcount(passed) > through->capacity) return;
  __local candidate* next = through->kept + place;
  UNROLL for (int j = 0; j < LOADS_IN_FLIGHT; ++j) {
    if ((passed >> (j * width) & ((1u << width) - 1)) == 0) continue;
    UNROLL for (int i = 0; i < width; ++i) {
      const candidate found = {positions[j] + i, loads[j].keys[i]};
      if (passed >> (j * width + i) & 1) *next++ = found;
    }
  }
}

FUNCTION void sift_chunk(sieve* through, const key_order* order, const lane_chunk* chunk, candidate bound) {
  set_bound(through, order, bound);
  // No late limit lies below the first word, but then nothing passes after the last tie.
  const bool ends_early = bound.sorted == first_word(order) && bound.position < chunk->length;
  const u32 length = ends_early ? bound.position + 1 : chunk->length;
  const u32 head = min(length, (u32)(0 - (size_t)chunk->keys) % SIEVE_LOAD_BYTES / KEY_BYTES);
  const u32 vectors = chunk->stride == 1 ? (length - head) / VECTOR_KEYS : 0;
  const u32 middle_length = vectors * VECTOR_KEYS;
  key_vector loads[LOADS_IN_FLIGHT];
  u32 positions[LOADS_IN_FLIGHT];

  // The aligned middle of a dense chunk comes in vectors.
  ROLLED for (u32 first = thread_index(); first < vectors; first += LOADS_IN_FLIGHT * block_threads()) {
    UNROLL for (int j = 0; j < LOADS_IN_FLIGHT; ++j) {
      const u32 index = first + j * block_threads();
      positions[j] = head + index * VECTOR_KEYS;
      loads[j].whole = ((__global const uint4*)(chunk->keys + head))[min(index, vectors - 1)];
    }
    sift(through, loads, positions, head + middle_length, VECTOR_KEYS);
  }

  // Its two ends, or all of a strided chunk, come key by key.
  ROLLED for (u32 first = thread_index(); first < length - middle_length;
              first += LOADS_IN_FLIGHT * block_threads()) {
    UNROLL for (int j = 0; j < LOADS_IN_FLIGHT; ++j) {
      const u32 index = first + j * block_threads();
      positions[j] = index < head ? index : index + middle_length;
      loads[j].keys[0] = (key_bits)key_in(chunk, min(positions[j], length - 1));
    }
    sift(through, loads, positions, length, 1);
  }
}
