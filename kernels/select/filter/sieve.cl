// The pass over a chunk that keeps the keys within a bound. It spends as little as it can on a key: rather
// than its word it computes its *grade*. Grades are in the order of the words and cheaper to find, but keys
// that share a word may have different grades.

#pragma parameters KEY_BYTES

#include "kernels/base/hints.cl"
#include "kernels/select/filter/bound.cl"
#include "kernels/thread/masks.cl"

enum {
  VECTOR_KEYS = SIEVE_LOAD_BYTES / KEY_BYTES,
  VECTOR_WORDS = SIEVE_LOAD_BYTES / sizeof(word),
  SIEVE_LOADS = KEY_BYTES == 1 ? 2 : 4,  // one bit for each of their keys fits a word
  WORD_KEYS = sizeof(word) / KEY_BYTES,
  GRADE_SHIFT = 8 * (sizeof(word) - KEY_BYTES),
  BELOW_GRADE = (1 << GRADE_SHIFT) - 1,
};

typedef union {
  uint4 whole;
  word words[VECTOR_WORDS];
} key_vector;

typedef struct {
  word signs;      // of each float in a word of keys
  word direction;  // 1 or -1
  word offset;
  u32 last_tie;             // the last position at which the bound's own word passes
  word early_limit;         // the last grade that passes up to there
  word late_limit;          // and from there on
  __local candidate* kept;  // with keys where the words belong
  __local u32* count;       // of all that passed, whether or not there was room
  u32 capacity;
} sieve;

// Inverts the magnitude of each negative float in a word of keys, so that they all order as signed integers.
FUNCTION word unfolded(const sieve* through, word keys) {
  const word negative = KEY_BYTES == 1 ? 0 : keys & through->signs;
  return keys ^ (negative - (negative >> (8 * KEY_BYTES - 1)));
}

// `high` holds an unfolded key in its top bits, and the result holds the grade there. Narrow keys are shifted
// up without being masked, so the bits below are arbitrary in both; limits have all of those bits set.
FUNCTION word grade_of(const sieve* through, word high) {
  return high * through->direction + through->offset;
}

FUNCTION word limit_at(const sieve* through, u32 position) {
  return position <= through->last_tie ? through->early_limit : through->late_limit;
}

FUNCTION word nans_of_one_sign(const key_order* order) { return KEY_ONES - (word)order->limit; }

// totalOrder has NaNs at both ends. A rotation by this much joins them at the end where their word is.
FUNCTION word nan_rotation(const key_order* order) {
  return (word)order->nan_word < KEY_SIGN ? nans_of_one_sign(order) : 0 - nans_of_one_sign(order);
}

// The last grade among the keys whose word is at most `sorted`, of which there must be some.
FUNCTION word last_grade(const key_order* order, word sorted) {
  if (trues_tie(order) && order->flip == 0 && sorted != 0) return KEY_ONES;
  if (order->kind != ORDER_FLOAT_VALUES) return sorted;
  if (sorted >= max((word)order->nan_word, (word)order->limit)) return KEY_ONES;
  return sorted - (sorted < KEY_SIGN) + nan_rotation(order);
}

FUNCTION word first_word(const key_order* order) {
  if (trues_tie(order) && order->flip != 0) return KEY_ONES - 1;
  return order->kind == ORDER_FLOAT_VALUES ? min((word)order->nan_word, nans_of_one_sign(order) + 1) : 0;
}

FUNCTION void set_bound(sieve* through, const key_order* order, candidate bound) {
  const bool floats = order->kind != ORDER_INTEGERS;
  through->signs = floats ? ~(word)0 / KEY_ONES * KEY_SIGN : 0;
  through->direction = order->flip & 1 ? ~(word)0 : 1;
  through->offset = ((word)order->flip + (floats ? KEY_SIGN + nan_rotation(order) : 0)) << GRADE_SHIFT;
  through->offset |= through->direction == 1 ? 0 : BELOW_GRADE;  // so that nothing borrows from the grade
  through->last_tie = bound.position;
  through->early_limit = last_grade(order, bound.sorted) << GRADE_SHIFT | BELOW_GRADE;
  through->late_limit = last_grade(order, bound.sorted - 1) << GRADE_SHIFT | BELOW_GRADE;
}

// Key `index` of a thread's loads, which stay in registers.
FUNCTION word pick_key(const key_vector* loads, u32 index) {
  key_vector load = loads[0];
  UNROLL for (int j = 1; j < SIEVE_LOADS; ++j) {
    UNROLL for (int i = 0; i < VECTOR_WORDS; ++i) {
      load.words[i] = index >= j * VECTOR_KEYS ? loads[j].words[i] : load.words[i];
    }
  }
  const u32 byte = index * KEY_BYTES % SIEVE_LOAD_BYTES;
  word found = load.words[0];
  UNROLL for (int i = 1; i < VECTOR_WORDS; ++i) found = byte >= i * sizeof(word) ? load.words[i] : found;
  return found >> 8 * (byte % (u32)sizeof(word)) & KEY_ONES;
}

// Sifts a thread's loads, which start at `position` and lie a warp's loads apart, up to `end`. A load that
// starts within the bound's ties keeps all its ties, which only moves the bound a little further.
FUNCTION void sift_vectors(const sieve* through, const key_vector* loads, u32 position, u32 end) {
  u32 passed = 0;
  UNROLL for (int j = 0; j < SIEVE_LOADS; ++j) {
    const word limit = limit_at(through, position + j * WARP * VECTOR_KEYS);
    u32 misses = ~0u;
    UNROLL for (int i = VECTOR_KEYS - 1; i >= 0; --i) {
      const word keys = unfolded(through, loads[j].words[i / WORD_KEYS]);
      misses = append_above(misses, grade_of(through, keys << (GRADE_SHIFT - i % WORD_KEYS * 8 * KEY_BYTES)),
                            limit);
    }
    if (position + j * WARP * VECTOR_KEYS < end) passed |= ~misses << j * VECTOR_KEYS;
  }
  if (passed == 0) return;

  u32 place = atomic_add(through->count, popcount(passed));
  ROLLED for (; passed != 0 && place < through->capacity; ++place) {
    const u32 index = 31 - clz(passed);
    passed ^= 1u << index;
    const candidate found = {position + index / VECTOR_KEYS * WARP * VECTOR_KEYS + index % VECTOR_KEYS,
                             pick_key(loads, index)};
    through->kept[place] = found;
  }
}

// A chunk that takes one load a thread or a few is on its way to the cache while the bound is found. More
// would only hold up the sample.
FUNCTION void prefetch_short_chunk(const lane_chunk* chunk) {
  const u32 per_thread = 4 * VECTOR_KEYS;
  if (chunk->stride == 1 && chunk->length <= per_thread * block_threads() &&
      thread_index() * per_thread < chunk->length) {
    prefetch_line((__global const u8*)(chunk->keys + thread_index() * per_thread));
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
  const u32 step = SIEVE_LOADS * block_threads();

  // The aligned middle of a dense chunk comes in vectors.
  ROLLED for (u32 first = warp_index() * WARP * SIEVE_LOADS + index_in_warp(); first < vectors;
              first += step) {
    key_vector loads[SIEVE_LOADS];
    UNROLL for (int j = 0; j < SIEVE_LOADS; ++j) {
      loads[j].whole = ((__global const uint4*)(chunk->keys + head))[min(first + j * WARP, vectors - 1)];
    }
    sift_vectors(through, loads, head + first * VECTOR_KEYS, head + middle_length);
  }

  // Its two ends, or all of a strided chunk, come key by key.
  ROLLED for (u32 first = thread_index(); first < length - middle_length; first += step) {
    candidate singles[SIEVE_LOADS];
    UNROLL for (int j = 0; j < SIEVE_LOADS; ++j) {
      const u32 index = first + j * block_threads();
      singles[j].position = index < head ? index : index + middle_length;
      singles[j].sorted = key_in(chunk, min(singles[j].position, length - 1));
    }
    UNROLL for (int j = 0; j < SIEVE_LOADS; ++j) {
      const u32 position = singles[j].position;
      if (position >= length || grade_of(through, unfolded(through, singles[j].sorted) << GRADE_SHIFT) >
                                    limit_at(through, position))
        continue;
      const u32 place = atomic_inc(through->count);
      if (place < through->capacity) through->kept[place] = singles[j];
    }
  }
}
